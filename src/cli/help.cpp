#include "cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kFlagWidth = 33;
constexpr std::size_t kLineWidth = 100;
constexpr std::string_view kTerms =
    "A REGEX matches all of Kind/name. An option that ends in ... may be repeated.";
constexpr std::array kTopics{"Input",  "Output",  "Overruling", "Secrets",
                             "Layout", "Cluster", "General"};

std::string usage_of(const VerbInfo& info, std::string_view program) {
  return std::string(trim(
      fmt::format("{}{}{} {}", program, info.name.empty() ? "" : " ", info.name, info.arguments)));
}

std::string flags_of(const Option& option) {
  return fmt::format("{}--{}{}{}{}",
                     option.letter == 0 ? "    " : fmt::format("-{}, ", option.letter), option.name,
                     option.is_switch() ? "" : " ", option.value_name, option.repeats ? "..." : "");
}

std::string description_of(const Option& option, Verb verb) {
  std::string text(option.help);
  return option.choices == nullptr || option.value_name == "RULE"
             ? text
             : fmt::format("{}. One of: {}", text, join(option.choices(verb), ", "));
}

/// One row of a table of two columns, the second wrapped.
std::string row(std::string_view left, std::string_view right, std::size_t indent = kFlagWidth) {
  std::string text;
  std::string line = fmt::format("  {:{}}", left, indent - 3);
  for (const std::string_view word : split(right, ' ')) {
    if (line.size() + 1 + word.size() > kLineWidth) {
      text += std::exchange(line, std::string(indent - 1, ' ')) + "\n";
    }
    line.append(" ").append(word);
  }
  return text + line + "\n";
}

std::string opening(const VerbInfo& info, std::string_view program) {
  std::string text = fmt::format("{}.\n\nUsage: {}\n", info.summary, usage_of(info, program));
  return info.verb == Verb::filter ? text + fmt::format("       {} COMMAND ...\n", program) : text;
}

/// The options under their headings. `describe` gives "" for one that is left out.
template <class Describe>
std::string option_rows(std::string_view gap, Describe describe) {
  std::string text;
  std::optional<Topic> topic;
  for (const Option& option : all_options()) {
    if (const std::string description = describe(option); !description.empty()) {
      if (std::exchange(topic, option.topic) != option.topic) {
        text += fmt::format("{}{}:\n", gap, kTopics.at(static_cast<std::size_t>(option.topic)));
      }
      text += row(flags_of(option), description);
    }
  }
  return text;
}

std::string examples(const VerbInfo& info, std::string_view program, std::size_t most) {
  std::string text = "Examples:\n";
  const std::vector<std::string_view> lines = split(info.examples, '\n');
  for (const std::string_view line : std::span(lines).first(std::min(most, lines.size()))) {
    text += fmt::format("  {}\n", replace_all(line, "@", program));
  }
  return text;
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(trim(text), "\\", "\\e"), "-", "\\-");
}

}  // namespace

std::string short_help(Verb verb, std::string_view program) {
  const VerbInfo& info = info_of(verb);
  std::string text = opening(info, program);
  if (verb == Verb::filter) {
    std::vector<std::string> names;
    std::ranges::transform(all_verbs().subspan(1), std::back_inserter(names),
                           [](const VerbInfo& other) { return std::string(other.name); });
    text += fmt::format("Commands: {}\n", join(names, " "));
  }
  text += option_rows("", [&](const Option& option) {
    return std::string(info.is_common(option) ? option.help.substr(0, option.help.find(". ")) : "");
  });
  return text + examples(info, program, 2) + "--help shows every option.\n";
}

std::string full_help(Verb verb, std::string_view program) {
  constexpr std::size_t kCommandWidth = 14;
  const VerbInfo& info = info_of(verb);
  std::string text = opening(info, program);
  if (verb == Verb::filter) {
    text += "\nCommands, each with its own --help:\n";
    for (const VerbInfo& other : all_verbs().subspan(1)) {
      text += row(other.name, other.summary, kCommandWidth);
    }
  }
  text += option_rows("\n", [&](const Option& option) {
    return info.offers(option) ? description_of(option, verb) : "";
  });
  text += (info.common.empty() ? "\n" : "") + row("    --version", "Print the version") +
          row("-h, --help", "Print the common options, or all of them");
  if (contains(text, "REGEX")) {
    text += fmt::format("\n{}\n", kTerms);
  }
  return text + "\n" + examples(info, program, std::string::npos);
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
      if (info.offers(option)) {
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
