#include "kinds/rollouts.hpp"

namespace hookfilter {
namespace {

constexpr Rollout kDeployment{.wanted = "spec.replicas",
                              .ready = "status.availableReplicas",
                              .updated = "status.updatedReplicas",
                              .all = "status.replicas",
                              .paused = "spec.paused"};

constexpr Rollout kStatefulSet{.wanted = "spec.replicas",
                               .ready = "status.readyReplicas",
                               .updated = "status.updatedReplicas",
                               .strategy = "spec.updateStrategy.type",
                               .partition = "spec.updateStrategy.rollingUpdate.partition"};

constexpr Rollout kDaemonSet{.wanted = "status.desiredNumberScheduled",
                             .ready = "status.numberReady",
                             .updated = "status.updatedNumberScheduled",
                             .strategy = "spec.updateStrategy.type"};

constexpr Rollout kReplicaSet{.wanted = "spec.replicas", .ready = "status.readyReplicas"};

}  // namespace

const Rollout* rollout_of(const Kind& kind) {
  switch (kind.ready) {
    case Kind::Ready::deployment:
      return &kDeployment;
    case Kind::Ready::stateful_set:
      return &kStatefulSet;
    case Kind::Ready::daemon_set:
      return &kDaemonSet;
    case Kind::Ready::replica_set:
      return &kReplicaSet;
    default:
      return nullptr;
  }
}

}  // namespace hookfilter
