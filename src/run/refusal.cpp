#include "run/refusal.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.hpp"

namespace hookfilter {

std::string Refusal::in_brief() const {
  if (error.reason != ApiError::Reason::conflict) {
    static const RE2 whole_value(R"((Invalid value: ).{200,}(: field is immutable))");
    std::string text(trim(error.message));
    RE2::GlobalReplace(&text, whole_value, R"(\1...\2)");
    return fmt::format("{} is refused: {}", step->label(), text);
  }
  static const RE2 quoted(R"re("([^"]*)")re");
  std::vector<std::string> managers;
  std::vector<std::string> fields;
  for (const auto& [field, message] : error.causes) {
    if (std::string name; RE2::PartialMatch(message, quoted, &name) && !holds(managers, name)) {
      managers.push_back(name);
    }
    fields.push_back(field);
  }
  return fmt::format("{} has a conflict with {} over {}", step->label(), join(managers, " and "),
                     some_of(fields, 4));
}

void add_remedy(const Refusal& refusal, Remedy& remedy) {
  const ApiError::Reason reason = refusal.error.reason;
  if (reason == ApiError::Reason::conflict && !holds(remedy.flags, "--force-conflicts")) {
    remedy.flags.emplace_back("--force-conflicts");
  }
  remedy.needs_new_input |=
      reason == ApiError::Reason::malformed || reason == ApiError::Reason::invalid;
}

Stopped stop_for(std::span<const Refusal> refusals, std::string_view ending) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> lines;
  std::vector<std::string> others;
  Remedy remedy;
  for (const Refusal& refusal : refusals) {
    add_remedy(refusal, remedy);
    if (lines.size() < kShown) {
      lines.push_back(refusal.in_brief());
    } else {
      others.push_back(refusal.step->label());
    }
  }
  if (!others.empty()) {
    lines.push_back("also refused: " + some_of(others, kShown));
  }
  return {join(lines, "\n").append(ending), std::move(remedy)};
}

}  // namespace hookfilter
