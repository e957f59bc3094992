#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/helm.hpp"
#include "cli/log.hpp"
#include "manifest/pieces.hpp"
#include "rules/planner.hpp"

namespace hookfilter {

/// What every command that reads manifests starts from: its final options, and its input.
struct Request {
  const Invocation& invocation;
  Log& log;
  Options options;
  std::optional<Helm> helm;  ///< If the input is a chart.
  RenderView view;           ///< Of its latest render.
  std::vector<Object> objects;
  std::vector<std::vector<Object>> other_renders;  ///< To find the generated values.
  Inventory inventory;
  std::vector<std::string> warnings;  ///< About generated values.
  bool is_function = false;           ///< The input was a ResourceList.

  /// Reads `objects`, or renders them for `view`. Throws an Error if the input is bad, or empty.
  /// With `twice`, a second render is made beside the first.
  void read(bool twice);

  /// Adds to `other_renders`.
  void render_again(std::size_t count);

  /// The target that `--target` names.
  [[nodiscard]] const TargetEntry& target() const {
    return options.target == nullptr ? targets().front() : *options.target;
  }

  /// Whether the user has asked for it, or we render the chart and have a place with its last
  /// values.
  [[nodiscard]] bool keeps_generated() const;

  /// Turns `objects` into `inventory`. They are used up, unless generated values are kept.
  const Inventory& take_inventory(const Target& described);

  [[nodiscard]] PlanOptions planning(Event event, Target described) const;

  /// The plan for the target. The inventory must have been taken.
  [[nodiscard]] Plan plan(Event event, Target described) const;

  /// A report goes on where the command that writes for the target would stop, and says so.
  void warn_of_refusal(Plan& plan) const;

  /// Says the warnings about the input and the options.
  void warn(const Plan& plan) const;

  /// Throws a Failure if `--strict` forbids going on.
  void enforce_strict(const Plan& plan) const;

  /// Says all that was found and repaired. Throws a Failure if the command must not go on.
  void review(const Plan& plan) const;

  /// Writes the result to `--output` or stdout. Returns false if its reader has gone.
  [[nodiscard]] bool write(std::span<const std::string_view> pieces, bool holds_secrets) const;

  /// Colours for a report, if that goes to a terminal.
  [[nodiscard]] Palette palette() const;

  /// Writes a report in the same way.
  void write_report(std::string_view report) const;
};

/// Reads the input that `invocation` names, unless that is a chart that has to see a cluster.
[[nodiscard]] Request read_request(const Invocation& invocation, Options options, Log& log);

/// Writes to stdout. Returns false if its reader has gone.
bool print(std::string_view text);

}  // namespace hookfilter
