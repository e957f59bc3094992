#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "manifest/node.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

using Steps = std::vector<const Step*>;

/// A step's object as it is to be applied.
struct Manifest {
  const Step* step = nullptr;
  Changes changes;
};

class ClusterError : public Failure {
 public:
  ClusterError(const std::string& message, bool is_refusal)
      : Failure(message), is_refusal_(is_refusal) {}

  /// Whether the server said no, so that asking again is pointless.
  [[nodiscard]] bool is_refusal() const { return is_refusal_; }

 private:
  bool is_refusal_;
};

/// All that a run does to a cluster. Objects are handled in the order given. Throws ClusterError.
class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  /// The live object of each step, or nullptr if there is none.
  virtual std::vector<NodePtr> get(const Steps& steps) = 0;
  virtual void apply(std::span<const Manifest> manifests) = 0;
  /// Starts to delete those that exist.
  virtual void remove(const Steps& steps) = 0;
  /// Gives a Job the TTL of its manifest, if the Job still exists.
  virtual void restore_ttl(const Step& job) = 0;

  /// For explaining a failure, so these two return what they can and never throw ClusterError.
  virtual std::string log_tail(const Step& task) = 0;
  virtual std::string latest_events(const Step& step) = 0;
};

}  // namespace hookfilter
