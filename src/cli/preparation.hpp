#pragma once

#include <optional>

#include "cli/remote.hpp"
#include "cli/request.hpp"
#include "run/preflight.hpp"
#include "run/release/deploy.hpp"

namespace hookfilter {

/// The way from manifests to the start of a run, which `apply`, `diff`, `delete` and `test` share.
/// It reads the cluster, says what it has found, and writes only in `define_kinds_of_chart`.
class Preparation {
 public:
  explicit Preparation(Request& request);

  /// Helm creates the new CRDs of `crds/` before it renders, so a chart may look for their kinds.
  /// If there are such CRDs, this creates them, and prepares again from a new render.
  void define_kinds_of_chart();

  Remote remote;
  Session& session;
  Plan plan;
  Survey survey;
  std::optional<Deploy> deploy;  ///< Under `--release`.

 private:
  /// The event, unless only the live objects can tell it.
  [[nodiscard]] std::optional<Event> known_event();
  void prepare(std::optional<Event> event);
  /// Takes the input as it is for `event`, and makes the plan.
  void load(Event event);
  void make_deploy();
  void keep_live_values(Event event);
  void make_plan(Event event);
  void make_survey();

  Request& request_;
  ChartId chart_;
  bool has_kept_values_ = false;
};

/// Lists what a sweep leaves in the cluster.
void report_remains(const Sweep& sweep, Log& log);

}  // namespace hookfilter
