#include "model/container_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "manifest/parse.hpp"
#include "manifest/secret.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

/// After `--config` and the like, such a file is read and not run.
bool is_setting(std::string_view file) {
  return has_term(file.substr(std::min(file.rfind('.'), file.size())),
                  {"yaml", "yml", "json", "toml", "conf", "ini", "properties"});
}

/// The names of the files that a script may run: its programs, and what it hands to them.
std::vector<std::string_view> files_run_by(const ShellScript& script) {
  std::vector<std::string_view> names;
  for (const ShellCommand& command : script.commands()) {
    for (const std::string_view word : command.words) {
      const bool is_program = word.data() == command.words.front().data();
      if (is_program || (!command.prints() && word.find_first_of("/.") != std::string_view::npos)) {
        names.push_back(word.substr(word.rfind('/') + 1));
      }
    }
  }
  return names;
}

}  // namespace

std::string ContainerText::place() const {
  const std::string from =
      source == nullptr ? "" : fmt::format(" (from {})", source->object.label());
  if (container == nullptr) {
    return fmt::format("the file {}{}", name, from);
  }
  const std::string what = form == Form::command
                               ? "the command"
                               : fmt::format("the {} {}", is_run() ? "script" : "variable", name);
  return fmt::format("{}{} of {}container {}", what, from, container->is_init ? "init " : "",
                     container->name);
}

std::vector<ContainerText> ContainerTexts::of(const Item& workload) {
  const Spec& spec = workload.object.spec;
  std::vector<ContainerText> texts;
  for (const Container& container : spec.containers) {
    texts.push_back({ContainerText::Form::command, &container, "", container.command_line});
    add_environment(workload, container, texts);
  }
  std::vector<const Item*> mounted;
  for (std::size_t i = 0; i < spec.references.size(); ++i) {
    if (spec.references[i].is_mounted && workload.referents[i] != nullptr) {
      mounted.push_back(workload.referents[i]);
    }
  }
  if (!mounted.empty()) {
    add_files(workload, mounted, texts);
  }
  return texts;
}

const ShellScript& ContainerTexts::script_of(const ContainerText& text) {
  return scripts_.try_emplace(text.text.data(), text.text).first->second;
}

const ContainerTexts::Data& ContainerTexts::data_of(const Item& source) {
  const auto [entry, is_new] = data_.try_emplace(&source);
  // `binaryData` is never text, and can be large.
  const std::string_view text = source.object.text;
  if (is_new && (source.object.is_secret() || !contains(text, "\nbinaryData:") ||
                 contains(text, "\ndata:"))) {
    for (const auto& [key, value] : text_data(*parse(text).root)) {
      entry->second.try_emplace(key, without_comments(value));
    }
  }
  return entry->second;
}

void ContainerTexts::add_environment(const Item& workload, const Container& container,
                                     std::vector<ContainerText>& texts) {
  constexpr auto kVariable = ContainerText::Form::variable;
  for (const Variable& variable : container.environment) {
    const Item* source = variable.source ? workload.referents[*variable.source] : nullptr;
    if (!variable.source) {
      texts.push_back({kVariable, &container, variable.name, variable.value});
    } else if (source != nullptr && variable.name.empty()) {
      for (const auto& [key, value] : data_of(*source)) {
        texts.push_back({kVariable, &container, key, value, source});
      }
    } else if (source != nullptr && data_of(*source).contains(variable.value)) {
      texts.push_back(
          {kVariable, &container, variable.name, data_of(*source).at(variable.value), source});
    }
  }
}

void ContainerTexts::add_files(const Item& workload, std::span<const Item* const> sources,
                               std::vector<ContainerText>& texts) {
  constexpr std::size_t kMostScripts = 32;
  std::unordered_set<const char*> scripts;
  for (const Container& container : workload.object.spec.containers) {
    std::vector<ContainerText> run{{.container = &container, .text = container.command_line}};
    for (std::size_t next = 0; next < std::min(run.size(), kMostScripts); ++next) {
      for (const std::string_view name : files_run_by(script_of(run[next]))) {
        for (const Item* source : sources) {
          const auto file = data_of(*source).find(name);
          const auto is_known = [&](const ContainerText& one) {
            return one.text.data() == file->second.data();
          };
          if (file != data_of(*source).end() && !is_setting(name) &&
              std::ranges::none_of(run, is_known)) {
            run.push_back(
                {ContainerText::Form::script, &container, file->first, file->second, source});
            scripts.insert(file->second.data());
          }
        }
      }
    }
    texts.insert(texts.end(), run.begin() + 1, run.end());
  }
  for (const Item* source : sources) {
    for (const auto& [key, value] : data_of(*source)) {
      if (!scripts.contains(value.data())) {
        texts.push_back({ContainerText::Form::file, nullptr, key, value, source});
      }
    }
  }
}

std::string_view line_around(std::string_view text, std::string_view word) {
  constexpr std::size_t kReach = 400;
  const auto at = static_cast<std::size_t>(word.data() - text.data());
  std::size_t begin = at;
  // A backslash continues a command on the next line.
  while (begin > 0 && at - begin < kReach &&
         (text[begin - 1] != '\n' || (begin > 1 && text[begin - 2] == '\\'))) {
    --begin;
  }
  const std::string_view rest = text.substr(at + word.size(), kReach);
  return text.substr(begin, at - begin + word.size() + std::min(rest.find('\n'), rest.size()));
}

}  // namespace hookfilter
