#include "cli/help.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kFlagWidth = 30;
constexpr std::size_t kLineWidth = 100;
constexpr std::string_view kTerms =
    "An ordinary object is one that is not a hook. A REGEX has to match the whole of Kind/name.";

std::string usage_of(const VerbInfo& info, std::string_view program) {
  return std::string(trim(
      fmt::format("{}{}{} {}", program, info.name.empty() ? "" : " ", info.name, info.arguments)));
}

std::string flags_of(const Option& option) {
  return fmt::format("{}--{}{}{}",
                     option.letter == 0 ? "    " : fmt::format("-{}, ", option.letter), option.name,
                     option.is_switch() ? "" : " ", option.value_name);
}

std::string description_of(const Option& option, Verb verb) {
  std::string text(option.help);
  if (option.repeats) {
    text += "; may be repeated";
  }
  return option.choices == nullptr
             ? text
             : fmt::format("{}. One of: {}", text, join(option.choices(verb), ", "));
}

/// One row of a table of two columns, the second wrapped.
std::string row(std::string_view left, std::string_view right) {
  std::string text;
  std::string line = fmt::format("  {:{}}", left, kFlagWidth - 3);
  for (const std::string_view word : split(right, ' ')) {
    if (line.size() + 1 + word.size() > kLineWidth) {
      text += std::exchange(line, std::string(kFlagWidth - 1, ' ')) + "\n";
    }
    line.append(" ").append(word);
  }
  return text + line + "\n";
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(trim(text), "\\", "\\e"), "-", "\\-");
}

}  // namespace

std::string help_text(Verb verb, std::string_view program) {
  const VerbInfo& info = info_of(verb);
  std::string text = fmt::format("{}.\n\nUsage: {}\n", info.summary, usage_of(info, program));
  if (verb == Verb::filter) {
    text += fmt::format("       {} COMMAND ...\n\nCommands, each with its own --help:\n", program);
    for (const VerbInfo& other : all_verbs().subspan(1)) {
      text += row(other.name, other.summary);
    }
  }
  text += "\nOptions:\n";
  for (const Option& option : all_options()) {
    if (option.serves(verb)) {
      text += row(flags_of(option), description_of(option, verb));
    }
  }
  text += row("    --version", "Print the version") + row("-h, --help", "Print this help");
  if (contains(text, "REGEX")) {
    text += fmt::format("\n{}\n", kTerms);
  }
  return text + "\nExamples:\n  " +
         replace_all(replace_all(info.examples, "@", program), "\n", "\n  ") + "\n";
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH HOOKFILTER 1 \"\" \"hookfilter {}\"\n.SH NAME\nhookfilter \\- make Helm hooks work "
      "without Helm\n"
      ".SH COMMANDS\n",
      kVersion);
  for (const VerbInfo& info : all_verbs()) {
    page +=
        fmt::format(".TP\n.B {}\n{}.\n", roff(usage_of(info, "hookfilter")), roff(info.summary));
  }
  page += fmt::format(
      ".SH OPTIONS\nEach long option but \\-\\-config is also a key of the config file.\n{}\n",
      kTerms);
  for (const Option& option : all_options()) {
    std::vector<std::string> verbs;
    for (const VerbInfo& info : all_verbs()) {
      if (option.serves(info.verb)) {
        verbs.emplace_back(info.name.empty() ? "the filter" : info.name);
      }
    }
    page += fmt::format(".TP\n.B {}\n{}.\nFor {}.\n", roff(flags_of(option)),
                        roff(description_of(option, Verb::plan)), join(verbs, ", "));
  }
  page +=
      ".SH EXIT STATUS\n0 on success; 1 for findings or a failed run; 2 for bad usage or bad "
      "input.\n"
      ".SH EXAMPLES\n.nf\n";
  for (const VerbInfo& info : all_verbs()) {
    for (const std::string_view example : split(info.examples, '\n')) {
      page += roff(replace_all(example, "@", "hookfilter")) + "\n";
    }
  }
  return page + ".fi\n";
}

}  // namespace hookfilter
