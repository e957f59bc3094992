#pragma once

#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "run/actions.hpp"
#include "run/live_objects.hpp"

namespace hookfilter {

/// Has the server try out what a run will apply, so that it does not fail after its first task.
///
/// A dry run sees none of the run's earlier writes. So only a refusal that those cannot lift is
/// returned, and what depends on the setup phase is tried once that is over.
class ServerDryRun {
 public:
  ServerDryRun(const Plan& plan, const Survey& survey, std::span<const Action> actions);

  [[nodiscard]] std::vector<Refusal> at_once(LiveObjects& cluster) const {
    return try_out(at_once_, cluster);
  }
  [[nodiscard]] std::vector<Refusal> after_setup(LiveObjects& cluster) const;

 private:
  [[nodiscard]] std::vector<Refusal> try_out(std::span<const Manifest> manifests,
                                             LiveObjects& cluster) const;
  [[nodiscard]] bool will_stand(const Refusal& refusal, const Manifest& manifest) const;
  /// The workloads and tasks that start in an earlier action.
  [[nodiscard]] std::span<const Step* const> started_before(const Step& step) const;
  [[nodiscard]] bool may_be_deleted(const Step& step) const;
  [[nodiscard]] bool may_be_redefined(const Manifest& manifest) const;

  const Plan& plan_;
  std::vector<Manifest> at_once_;
  std::vector<Manifest> after_setup_;
  std::set<std::string> redefined_;  ///< Each "group/Kind" whose CRD is updated after the setup.
  Steps workloads_;                  ///< In the order that they start.
  std::unordered_map<const Step*, std::size_t> precedents_;  ///< How many of them start earlier.
};

}  // namespace hookfilter
