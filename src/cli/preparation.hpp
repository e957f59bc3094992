#pragma once

#include <optional>

#include "cli/remote.hpp"
#include "cli/request.hpp"
#include "run/preflight.hpp"
#include "run/release/deploy.hpp"

namespace hookfilter {

/// The way from manifests to the start of a run, which `apply`, `diff`, `delete` and `test` share.
/// It reads the cluster, says what it has found, and writes nothing.
class Preparation {
 public:
  explicit Preparation(Request& request);

  Remote remote;
  Session& session;
  Plan plan;
  Survey survey;
  std::optional<Deploy> deploy;  ///< Under `--release`.

 private:
  void keep_live_values(Event event);
  void make_plan(Event event);
  void make_survey();
  void guess_event();

  Request& request_;
};

/// Lists what a sweep leaves in the cluster.
void report_remains(const Sweep& sweep, Log& log);

}  // namespace hookfilter
