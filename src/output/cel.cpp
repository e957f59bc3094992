#include "output/cel.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "kinds/rollouts.hpp"

namespace hookfilter::cel {
namespace {

std::string field(std::string_view object, std::string_view path) {
  return fmt::format("{}{}{}", object, object.empty() ? "" : ".", path);
}

/// The tests that the field at `path` exists, each followed by `&&`.
std::string guards(std::string_view object, std::string_view path) {
  std::string tests;
  std::string start(object);
  for (const std::string_view key : split(path, '.')) {
    const bool is_variable = start.empty();
    start = field(start, key);
    tests += is_variable ? "" : fmt::format("has({}) && ", start);
  }
  return tests;
}

std::string guarded(std::string_view object, std::string_view path) {
  return guards(object, path) + field(object, path);
}

std::string has_condition(std::string_view object, const Sign& sign, bool must_be_fresh = false) {
  std::string test = fmt::format("c.type == '{}' && c.status == '{}'", sign.key, sign.value);
  if (!sign.reason.empty()) {
    test += fmt::format(" && has(c.reason) && c.reason == '{}'", sign.reason);
  }
  if (must_be_fresh) {
    test += fmt::format(" && (!has(c.observedGeneration) || c.observedGeneration >= {})",
                        field(object, "metadata.generation"));
  }
  return fmt::format("{}.exists(c, {})", guarded(object, "status.conditions"), test);
}

std::string shows(std::string_view object, const Sign& sign, bool must_be_fresh) {
  if (sign.is_condition()) {
    return has_condition(object, sign, must_be_fresh);
  }
  if (sign.counts_replicas()) {
    return fmt::format(
        "{}.size() > 0 && {}.all(s, has(s.readyReplicas) && s.readyReplicas > 0 && "
        "(!has(s.replicas) || s.readyReplicas >= s.replicas))",
        guarded(object, sign.key), field(object, sign.key));
  }
  const bool is_boolean = sign.value == "true" || sign.value == "false";
  const bool is_text = !is_boolean && !parse_integer<int>(sign.value);
  return fmt::format("{0} == {1}{2}{1}", guarded(object, sign.key), is_text ? "'" : "", sign.value);
}

std::string any_of(const std::vector<std::string>& tests) {
  return tests.size() > 1 ? "(" + join(tests, " || ") + ")" : join(tests, "");
}

std::string shows_any(std::string_view object, std::span<const Sign> signs, bool must_be_fresh) {
  std::vector<std::string> tests;
  std::ranges::transform(signs, std::back_inserter(tests),
                         [&](const Sign& sign) { return shows(object, sign, must_be_fresh); });
  return any_of(tests);
}

std::string custom_is_done(const CustomKind& row, std::string_view object) {
  std::string test = shows_any(object, row.done, !row.is_task);
  if (!test.empty() && !row.is_task) {
    const std::string seen = field(object, "status.observedGeneration");
    test +=
        fmt::format(" && (!has({0}) || {0} >= {1})", seen, field(object, "metadata.generation"));
  }
  // Only its reason may tell such a failure from a success.
  for (const Sign& sign : row.failed) {
    test += sign.reason.empty() ? "" : fmt::format(" && !({})", shows(object, sign, false));
  }
  return test;
}

/// Kubernetes leaves out a count of zero.
std::string has_rolled_out(const Rollout& row, std::string_view object) {
  const std::string wanted = field(object, row.wanted);
  std::vector<std::string> counts{fmt::format("{} >= {}", guarded(object, row.ready), wanted)};
  if (!row.updated.empty()) {
    std::vector<std::string> updates{fmt::format("{} >= {}", guarded(object, row.updated), wanted)};
    if (!row.strategy.empty()) {
      updates.push_back(guarded(object, row.strategy) + " == 'OnDelete'");
    }
    if (!row.partition.empty()) {
      updates.push_back(fmt::format("{0}({1} >= {2} || {3} + {1} >= {2})",
                                    guards(object, row.partition), field(object, row.partition),
                                    wanted, guarded(object, row.updated)));
    }
    counts.push_back(any_of(updates));
  }
  if (!row.all.empty()) {
    counts.push_back(fmt::format("{} <= {}", guarded(object, row.all), field(object, row.updated)));
  }
  std::vector<std::string> ways{wanted + " == 0", join(counts, " && ")};
  if (!row.paused.empty()) {
    ways.push_back(guarded(object, row.paused));
  }
  return fmt::format("{} >= {} && {}", guarded(object, "status.observedGeneration"),
                     field(object, "metadata.generation"), any_of(ways));
}

}  // namespace

std::string is_done(const Step& step, std::string_view object) {
  const Kind& kind = step.object().traits;
  if (kind.custom != nullptr) {
    return custom_is_done(*kind.custom, object);
  }
  if (const Rollout* row = rollout_of(kind)) {
    return has_rolled_out(*row, object);
  }
  switch (kind.ready) {
    case Kind::Ready::established:
      return has_condition(object, {"Established", "True"});
    case Kind::Ready::job:
      return has_condition(object, {"Complete", "True"});
    case Kind::Ready::pod:
      return step.is_task() ? guarded(object, "status.phase") + " == 'Succeeded'"
                            : has_condition(object, {"Ready", "True"});
    default:
      return "";
  }
}

std::string has_failed(const Step& step, std::string_view object) {
  if (const CustomKind* row = step.object().traits.custom) {
    return shows_any(object, row->failed, false);
  }
  return step.object().is_pod() ? guarded(object, "status.phase") + " == 'Failed'" : "";
}

}  // namespace hookfilter::cel
