#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "manifest/redactor.hpp"
#include "run/manifest.hpp"
#include "run/ownership.hpp"
#include "run/refusal.hpp"

namespace hookfilter {

/// How long to wait for an answer; nullopt leaves that to the cluster's own setting.
using TimeLimit = std::optional<std::chrono::milliseconds>;

/// Called before each request and during it, with whether that writes. It throws to stop the run.
using Guard = std::function<void(bool writes)>;

/// What the server has made of some manifests.
struct Applied {
  std::vector<NodePtr> objects;  ///< One for each manifest; nullptr if it was refused or not sent.
  std::vector<Refusal> refusals;
};

/// The objects of a run's steps in a cluster. Throws ClusterError.
class LiveObjects {
 public:
  LiveObjects(Cluster& cluster, Owner owner, Redactor& redactor, bool force_conflicts, Guard guard)
      : cluster_(cluster),
        owner_(std::move(owner)),
        redactor_(redactor),
        force_conflicts_(force_conflicts),
        guard_(std::move(guard)) {}

  [[nodiscard]] const Owner& owner() const { return owner_; }
  [[nodiscard]] const std::string& namespace_of(const Item& item) const;

  // live_objects.cpp
  /// The live object of each step, under whichever API version, or nullptr if there is none.
  std::vector<NodePtr> get(const Steps& steps, TimeLimit time_limit = {});
  /// All objects of the step's kind in its namespace.
  std::vector<NodePtr> list_like(const Step& step);
  /// Whether the server lists the kind that a CRD defines.
  bool serves(const Object& crd);
  /// False also if the user may not ask. Such a user's Role is in the namespace, so it exists.
  bool lacks_namespace();
  /// As Cluster::await_change.
  bool await_change(const Step& step, std::chrono::milliseconds at_most);

  void create_namespace();
  /// Makes live objects those of the run's owner, without applying them.
  void take_over(const Steps& steps);
  /// Starts to delete those that exist.
  void remove(const Steps& steps);
  /// Gives a Job the TTL of its manifest, if the Job still exists.
  void restore_ttl(const Step& job);

  // live_objects_apply.cpp
  /// Applies in order, and like objects side by side, until one is refused. The objects get the
  /// marks of the run's owner.
  Applied apply(std::span<const Manifest> manifests);
  /// The server's dry run of each. It writes nothing.
  Applied try_out(std::span<const Manifest> manifests);

  /// For what only explains a run: the answers, each a refusal or not, within a short time.
  std::vector<Answer> inquire(std::span<const ApiRequest> requests);
  /// `text` without the values of the Secrets that the run has seen.
  [[nodiscard]] std::string redacted(std::string text) const {
    return redactor_.redacted(std::move(text));
  }
  void learn_secret(const Node& secret) { redactor_.learn(secret); }

 private:
  using Addresses = std::vector<std::optional<Address>>;

  [[nodiscard]] CallOptions call_options(bool writes, TimeLimit time_limit = {}) const;
  /// nullopt for a step whose kind the server lacks.
  Addresses addresses_of(const Steps& steps, TimeLimit time_limit = {});
  /// Sends `pattern` about each step, under a version that is served. nullptr stands for an object
  /// that does not exist. `action` is a verb for the message of an error.
  std::vector<NodePtr> send_about(const Steps& steps, const ApiRequest& pattern,
                                  std::string_view action, TimeLimit time_limit = {});

  [[nodiscard]] ApiRequest request_for(const Manifest& manifest, const Address& address,
                                       bool is_dry_run) const;
  void send_applies(std::span<const Manifest> manifests, bool is_dry_run, Applied& result);
  Refusal::Diagnosis diagnose(const Step& step, const ApiRequest& request, const ApiError& error);
  /// If fields stand in the way of an apply that we may take, it takes them and applies again.
  Answer with_fields_taken(const Step& step, const ApiRequest& request, Answer answer);

  Cluster& cluster_;
  Owner owner_;
  Redactor& redactor_;
  bool force_conflicts_;
  Guard guard_;
};

/// How many of `steps`, from the first on, may be written side by side. As under Helm, those are
/// ordinary objects of one kind.
[[nodiscard]] std::size_t independent_prefix(std::span<const Step* const> steps);

}  // namespace hookfilter
