#include "model/container_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "manifest/parse.hpp"
#include "manifest/secret.hpp"
#include "model/words.hpp"

namespace hookfilter {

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
  for (std::size_t i = 0; i < spec.references.size(); ++i) {
    if (spec.references[i].is_mounted && workload.referents[i] != nullptr) {
      add_files(workload, *workload.referents[i], texts);
    }
  }
  return texts;
}

const ContainerTexts::Data& ContainerTexts::data_of(const Item& source) {
  const auto [entry, is_new] = data_.try_emplace(&source);
  // `binaryData` is never text, and can be large.
  const std::string_view text = source.object.text;
  if (is_new && (source.object.is_secret() || !contains(text, "\nbinaryData:") ||
                 contains(text, "\ndata:"))) {
    entry->second = text_data(*parse(text).root);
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

void ContainerTexts::add_files(const Item& workload, const Item& source,
                               std::vector<ContainerText>& texts) {
  const Data& data = data_of(source);
  std::unordered_set<std::string_view> scripts;
  for (const Container& container : workload.object.spec.containers) {
    for (const auto& [key, value] : data) {
      // After `--config` and the like, a file is read and not run.
      const bool is_setting =
          has_term(key.substr(std::min(key.rfind('.'), key.size())),
                   {"yaml", "yml", "json", "toml", "conf", "ini", "properties"});
      if (!is_setting && contains(container.command_line, "/" + key)) {
        texts.push_back({ContainerText::Form::script, &container, key, value, &source});
        scripts.insert(key);
      }
    }
  }
  for (const auto& [key, value] : data) {
    if (!scripts.contains(key)) {
      texts.push_back({ContainerText::Form::file, nullptr, key, value, &source});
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
