#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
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
  bool is_retried = false;  ///< Its webhook or its kind may need a moment, so it is tried again.
  bool is_replaceable = false;  ///< If it cannot be updated, it is deleted and created anew.
  bool is_recreated = false;    ///< The object that exists now is deleted before this is applied.
};

class ClusterError : public Failure {
 public:
  enum class Cause : std::uint8_t {
    other,
    refusal,    ///< The server does not know the user, or forbids the request.
    silence,    ///< No answer came in time.
    too_early,  ///< The server lacks a kind, or cannot reach a webhook.
    immutable,  ///< The change is to a field that cannot change.
    conflict,   ///< The change is to a field that another manager owns.
  };

  explicit ClusterError(const std::string& message, Cause cause = Cause::other)
      : Failure(message), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// How long to wait for an answer; nullopt leaves that to the cluster's own setting.
using RetryPolicy = std::optional<std::chrono::milliseconds>;

/// How much of a live object to read.
enum class Depth : std::uint8_t { fields, with_managers };

/// All that a run does to a cluster. Objects are handled in the order given. Throws ClusterError.
class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  /// The live object of each step, under whichever API version, or nullptr if there is none.
  virtual std::vector<NodePtr> get(const Steps& steps, Depth depth, RetryPolicy time_limit) = 0;
  /// All objects of the step's kind in its namespace, with their managers.
  virtual std::vector<NodePtr> list_like(const Step& step) = 0;
  /// False also if the user may not ask. Such a user's Role is in the namespace, so it exists.
  virtual bool lacks_namespace() = 0;

  virtual void create_namespace() = 0;
  /// Either all are forced or none. The objects get the marks of the run's owner. Returns each
  /// object as it is afterwards.
  virtual std::vector<NodePtr> apply(std::span<const Manifest> manifests) = 0;
  /// Makes live objects those of the run's owner, without applying them.
  virtual void take_over(const Steps& steps) = 0;
  /// Starts to delete those that exist.
  virtual void remove(const Steps& steps) = 0;
  /// Gives a Job the TTL of its manifest, if the Job still exists.
  virtual void restore_ttl(const Step& job) = 0;

  // The server's dry runs of `apply`. They write nothing.
  /// Those of the manifests that the server may have refused.
  virtual std::vector<Manifest> suspects(std::span<const Manifest> manifests) = 0;
  /// What the server says against one; empty if it takes it.
  virtual std::string error_for(const Manifest& manifest) = 0;
  /// The objects as they would be. Either all are forced or none.
  virtual std::vector<NodePtr> results_of(std::span<const Manifest> manifests) = 0;

  // For explaining, so these return what they can and never throw ClusterError.
  virtual std::string log_tail(const Step& task) = 0;
  /// Those of this very object, and not of an earlier one of its name.
  virtual std::string latest_events(const Node& live) = 0;
  /// What keeps an object or its Pods from getting on, in one line; empty if nothing shows.
  virtual std::string hindrance(const Step& step, const Node& live) = 0;
  /// Reads the Secrets of a namespace that may be the release's, so that their values are blanked.
  virtual void learn_secrets_in(const std::string& ns) = 0;
  /// `text` without the values of the Secrets that the run has seen.
  [[nodiscard]] virtual std::string redacted(std::string text) const = 0;
};

[[nodiscard]] inline Steps steps_of(std::span<const Manifest> manifests) {
  Steps steps;
  std::ranges::transform(manifests, std::back_inserter(steps), &Manifest::step);
  return steps;
}

[[nodiscard]] inline std::vector<std::string> labels_of(const Steps& steps) {
  std::vector<std::string> labels;
  std::ranges::transform(steps, std::back_inserter(labels), &Step::label);
  return labels;
}

}  // namespace hookfilter
