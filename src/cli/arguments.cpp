#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/config.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kLargestConfig = std::size_t{1} << 20U;

[[noreturn]] void reject_option(const std::string& word, Verb verb) {
  const std::string flag = word.substr(0, word.find('='));
  if (option_named(flag) != nullptr) {
    const std::string_view name = info_of(verb).name;
    throw Error(fmt::format("{} is not an option of {}", flag, name.empty() ? "the filter" : name));
  }
  throw Error(
      fmt::format("unknown option {}; did you mean {}?", flag, nearest(flag, long_flags(verb))));
}

void parse_flags(std::vector<std::string> words, Invocation& invocation) {
  CLI::App app;
  app.allow_extras()->set_help_flag();
  app.add_flag("-h,--help", invocation.wants_help);
  app.add_flag("--version", invocation.wants_version);
  std::vector<std::pair<const Option*, const CLI::Option*>> declared;
  for (const Option& option : all_options()) {
    if (option.serves(invocation.verb)) {
      const std::string names = option.letter == 0
                                    ? fmt::format("--{}", option.name)
                                    : fmt::format("-{},--{}", option.letter, option.name);
      CLI::Option* parser = option.is_switch() ? app.add_flag(names) : app.add_option(names);
      declared.emplace_back(&option, parser->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
    }
  }
  // CLI11 would take the next word as the value of `--context=`, which is an unset shell variable.
  for (const std::string& word : words) {
    if (word.ends_with('=') && option_named(word.substr(0, word.size() - 1)) != nullptr) {
      throw Error(fmt::format("{}: the value is empty", word.substr(0, word.size() - 1)));
    }
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Error& error) {
    throw Error(error.what());
  }

  for (const auto& [option, parser] : declared) {
    for (const std::string& value : parser->results()) {
      const std::string origin = fmt::format("--{}", option->name);
      invocation.from_flags.push_back(
          {option, option->is_switch() ? switch_value(value, origin) : value, origin});
    }
  }
  for (const std::string& word : app.remaining()) {
    if (word.size() > 1 && word.starts_with('-')) {
      reject_option(word, invocation.verb);
    }
    invocation.operands.push_back(word);
  }
}

}  // namespace

Options Invocation::options(const Settings& between) const {
  Settings settings = from_config;
  settings.insert(settings.end(), between.begin(), between.end());
  settings.insert(settings.end(), from_flags.begin(), from_flags.end());
  return resolve(verb, settings);
}

Invocation parse_arguments(std::string program, std::vector<std::string> words) {
  const auto [verb, position] = find_verb(words);
  Invocation invocation{.program = std::move(program), .words = words, .verb = verb};

  const auto dashes = std::ranges::find(words, "--");
  const std::vector<std::string> after(dashes == words.end() ? dashes : dashes + 1, words.end());
  words.erase(dashes, words.end());
  const auto verb_word = words.begin() + static_cast<std::ptrdiff_t>(position.value_or(0));
  if (verb == Verb::render) {
    // What stands between the command and `--` is Helm's, and what follows is ours again.
    const std::vector<std::string> for_helm(verb_word + 1, words.end());
    words.erase(verb_word, words.end());
    words.insert(words.end(), after.begin(), after.end());
    parse_flags(std::move(words), invocation);
    if (!invocation.operands.empty()) {
      throw Error(fmt::format("'{}' is not an option; Helm's arguments go before --",
                              invocation.operands.front()));
    }
    invocation.wants_help |= holds(for_helm, "--help") || holds(for_helm, "-h");
    invocation.operands = for_helm;
  } else {
    if (position) {
      words.erase(verb_word);
    }
    parse_flags(std::move(words), invocation);
    invocation.operands.insert(invocation.operands.end(), after.begin(), after.end());
  }

  for (const Setting& setting : invocation.from_flags) {
    if (setting.option->name == "config") {
      auto bytes = read_file(setting.value, kLargestConfig);
      if (!bytes) {
        throw Error(fmt::format("{}: a config file may have at most 1 MiB", setting.value));
      }
      invocation.from_config = read_config({setting.value, *std::move(bytes)});
    }
  }
  return invocation;
}

}  // namespace hookfilter
