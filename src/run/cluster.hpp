#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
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
  bool is_forced = false;   ///< Its fields are taken from whoever else manages them.
  bool is_patient = false;  ///< Its webhook or its kind may need a moment, so it is tried again.
  bool is_replaceable = false;  ///< If it cannot be updated, it is deleted and created anew.
};

class ClusterError : public Failure {
 public:
  enum class Cause : std::uint8_t {
    other,
    refusal,    ///< The server does not know the user, or forbids the request.
    silence,    ///< No answer came in time.
    too_early,  ///< The server lacks a kind, or cannot reach a webhook.
    immutable,  ///< The change is to a field that cannot change.
  };

  explicit ClusterError(const std::string& message, Cause cause = Cause::other)
      : Failure(message), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// How long to wait for an answer; nullopt leaves that to the cluster's own setting.
using Patience = std::optional<std::chrono::milliseconds>;

/// All that a run does to a cluster. Objects are handled in the order given. Throws ClusterError.
class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  /// The live object of each step, under whichever API version, or nullptr if there is none.
  virtual std::vector<NodePtr> get(const Steps& steps, Patience patience) = 0;
  /// Either all are forced or none. Cluster-scoped objects get the mark of the release's namespace.
  virtual void apply(std::span<const Manifest> manifests) = 0;
  /// Gives live objects that mark in place of another release's.
  virtual void take_over(const Steps& steps) = 0;
  /// Starts to delete those that exist.
  virtual void remove(const Steps& steps) = 0;
  /// Gives a Job the TTL of its manifest, if the Job still exists.
  virtual void restore_ttl(const Step& job) = 0;

  /// For explaining a failure, so these two return what they can and never throw ClusterError.
  virtual std::string log_tail(const Step& task) = 0;
  virtual std::string latest_events(const Step& step) = 0;
};

}  // namespace hookfilter
