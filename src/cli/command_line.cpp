#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

using Words = std::span<const std::string>;

bool is_option(const std::string& word) { return word.size() > 1 && word.starts_with('-'); }

Help help_for(bool is_brief, bool is_full) {
  return is_full ? Help::full : is_brief ? Help::brief : Help::none;
}

/// Has CLI11 read `words`, which hold no `--`, into `line`. They may name one of `commands`.
void parse_words(Words words, std::span<const VerbInfo> commands, CommandLine& line) {
  CLI::App app;
  app.allow_extras()->require_subcommand(0, 1)->set_help_flag();
  const CLI::Option* brief = app.add_flag("-h");
  const CLI::Option* full = app.add_flag("--help");
  const CLI::Option* version = app.add_flag("--version");
  std::vector<std::pair<const Option*, const CLI::Option*>> declared;
  for (const Option& option : all_options()) {
    const std::string names = option.letter == 0
                                  ? fmt::format("--{}", option.name)
                                  : fmt::format("-{},--{}", option.letter, option.name);
    CLI::Option* parser = option.is_switch() ? app.add_flag(names) : app.add_option(names);
    declared.emplace_back(&option, parser->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
  bool follows_input = false;
  for (const VerbInfo& info : commands) {
    // The words after `template` are Helm's, so none of them falls through to our options.
    app.add_subcommand(std::string(info.name))
        ->fallthrough(info.verb != Verb::render)
        ->prefix_command(info.verb == Verb::render)
        ->preparse_callback([&, verb = info.verb](std::size_t remaining) {
          follows_input = !std::ranges::all_of(app.remaining(), is_option);
          line.verb = verb;
          line.verb_position = words.size() - remaining - 1;
        });
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Error& error) {
    line.error = error.what();
  }
  if (follows_input) {
    line = {};
    parse_words(words, {}, line);
    return;
  }

  line.help = help_for(brief->count() > 0, full->count() > 0);
  line.wants_version |= version->count() > 0;
  for (const auto& [option, parser] : declared) {
    for (const std::string& value : parser->results()) {
      line.flags.push_back({option, value, fmt::format("--{}", option->name)});
    }
  }
  for (const std::string& word : app.remaining()) {
    (is_option(word) ? line.unknown_options : line.operands).push_back(word);
  }
}

/// CLI11 would take the next word as the value of `--context=`, which is an unset shell variable.
void refuse_empty_values(Words words, CommandLine& line) {
  for (const std::string_view word : words) {
    if (word.ends_with('=') && option_named(word.substr(0, word.size() - 1)) != nullptr) {
      line.error = fmt::format("{}: the value is empty", word.substr(0, word.size() - 1));
    }
  }
}

}  // namespace

CommandLine read_command_line(Words words) {
  const auto dashes = std::ranges::find(words, "--");
  const Words before(words.begin(), dashes);
  const Words after(dashes == words.end() ? dashes : dashes + 1, words.end());
  CommandLine line;
  parse_words(before, all_verbs().subspan(1), line);
  if (line.verb != Verb::render) {
    refuse_empty_values(before, line);
    line.operands.insert(line.operands.end(), after.begin(), after.end());
    return line;
  }

  // What stands between `template` and `--` is Helm's, and what follows is ours again.
  const std::size_t position = line.verb_position.value_or(0);
  const Words for_helm = before.subspan(position + 1);
  std::vector<std::string> ours(before.begin(), for_helm.begin() - 1);
  ours.insert(ours.end(), after.begin(), after.end());
  line = {.verb = Verb::render, .verb_position = position};
  parse_words(ours, {}, line);
  refuse_empty_values(ours, line);
  if (!line.operands.empty() && line.error.empty() && line.unknown_options.empty()) {
    line.error =
        fmt::format("'{}' is not an option; Helm's arguments go before --", line.operands.front());
  }
  line.help = std::max(line.help, help_for(holds(for_helm, "-h"), holds(for_helm, "--help")));
  line.operands.assign(for_helm.begin(), for_helm.end());
  return line;
}

}  // namespace hookfilter
