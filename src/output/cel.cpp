#include "output/cel.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/text.hpp"

namespace hookfilter::cel {
namespace {

/// The field at `path`, after the tests that it exists.
std::string guarded(std::string_view object, std::string_view path) {
  std::string guards;
  std::string field(object);
  for (const std::string_view key : split(path, '.')) {
    const bool is_variable = field.empty();
    field += fmt::format("{}{}", is_variable ? "" : ".", key);
    guards += is_variable ? "" : fmt::format("has({}) && ", field);
  }
  return guards + field;
}

std::string has_condition(std::string_view object, std::string_view type,
                          std::string_view status = "True") {
  return fmt::format("{}.exists(c, c.type == '{}' && c.status == '{}')",
                     guarded(object, "status.conditions"), type, status);
}

std::string has_counts(std::string_view object, std::string_view ready, std::string_view wanted) {
  return fmt::format("{0} >= {1}.metadata.generation && ({1}.{2} == 0 || {3} >= {1}.{2})",
                     guarded(object, "status.observedGeneration"), object, wanted,
                     guarded(object, ready));
}

}  // namespace

std::string shows_any(std::span<const Sign> signs, std::string_view object) {
  std::vector<std::string> tests;
  for (const Sign& sign : signs) {
    const bool is_boolean = sign.value == "true" || sign.value == "false";
    const bool is_text = !is_boolean && !parse_integer<int>(sign.value);
    tests.push_back(sign.is_condition() ? has_condition(object, sign.key, sign.value)
                                        : fmt::format("{0} == {1}{2}{1}", guarded(object, sign.key),
                                                      is_text ? "'" : "", sign.value));
  }
  return tests.size() > 1 ? "(" + join(tests, " || ") + ")" : join(tests, "");
}

std::string is_done(const Step& step, std::string_view object) {
  const Kind& kind = step.object().traits;
  if (kind.custom != nullptr) {
    return shows_any(kind.custom->done, object);
  }
  switch (kind.ready) {
    case Kind::Ready::established:
      return has_condition(object, "Established");
    case Kind::Ready::job:
      return has_condition(object, "Complete");
    case Kind::Ready::pod:
      return step.is_task() ? guarded(object, "status.phase") + " == 'Succeeded'"
                            : has_condition(object, "Ready");
    case Kind::Ready::daemon_set:
      return has_counts(object, "status.numberReady", "status.desiredNumberScheduled");
    case Kind::Ready::deployment:
    case Kind::Ready::stateful_set:
    case Kind::Ready::replica_set:
      return has_counts(object, "status.readyReplicas", "spec.replicas");
    case Kind::Ready::at_once:
    case Kind::Ready::bound:
    case Kind::Ready::addressed:
    case Kind::Ready::available:
      break;
  }
  return "";
}

}  // namespace hookfilter::cel
