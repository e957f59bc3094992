#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/discovery.hpp"
#include "cluster/kubectl_process.hpp"
#include "cluster/ownership.hpp"

namespace hookfilter {

struct KubectlOptions {
  std::string release;  ///< Empty without a record.
  std::chrono::milliseconds timeout{};
  bool force_conflicts = false;
  Guard guard;
};

/// A cluster, through the user's own kubectl. Objects travel as its input, so no name is ever
/// taken for a flag, and the values of Secrets are blanked in whatever it says.
class Kubectl final : public Cluster {
 public:
  Kubectl(const Connection& connection, const Inventory& inventory, KubectlOptions options);

  /// Has the values of the inventory's Secrets blanked. To be called again if that changes.
  void learn_secrets();

  // kubectl.cpp
  std::vector<NodePtr> get(const Steps& steps, Depth depth, RetryPolicy time_limit) override;
  std::vector<NodePtr> list_like(const Step& step) override;
  bool lacks_namespace() override;
  void create_namespace() override;
  void take_over(const Steps& steps) override;
  void remove(const Steps& steps) override;
  void restore_ttl(const Step& job) override;

  // kubectl_apply.cpp
  std::vector<NodePtr> apply(std::span<const Manifest> manifests) override;
  std::vector<Manifest> suspects(std::span<const Manifest> manifests) override;
  std::string error_for(const Manifest& manifest) override;
  std::vector<NodePtr> results_of(std::span<const Manifest> manifests) override;

  // kubectl_explain.cpp
  std::string log_tail(const Step& task) override;
  std::string latest_events(const Node& live) override;
  std::string hindrance(const Step& step, const Node& live) override;
  void learn_secrets_in(const std::string& ns) override;
  [[nodiscard]] std::string redacted(std::string text) const override {
    return redactor_.redacted(std::move(text));
  }

 private:
  /// An API version and a kind, as the input has them.
  using Type = std::pair<std::string, std::string>;

  /// A document that only names an object.
  [[nodiscard]] static std::string stub(std::string_view api_version, std::string_view kind,
                                        std::string_view ns, std::string_view name);

  [[nodiscard]] const std::string& namespace_of(const Item& item) const;
  [[nodiscard]] const Serving* known_serving(const Step& step) const;
  /// The API version under which to ask for the object of `step`.
  [[nodiscard]] const std::string& version_of(const Step& step) const;
  [[nodiscard]] std::string stubs(const Steps& steps) const;
  /// The object of each step among those that kubectl has printed, or nullptr.
  std::vector<NodePtr> match(const Steps& steps, const std::string& output);

  /// Asks the server how it serves these kinds, and returns the steps whose kind it has.
  Steps discover(Steps steps, RetryPolicy time_limit);
  /// `call`, about the objects of `steps`, which its input holds.
  [[nodiscard]] KubectlCall about(const Steps& steps, KubectlCall call) const;
  /// Runs a command on those objects whose kind the server has, under a version that it serves.
  std::string run_on_served(const Steps& steps, KubectlCall call);

  /// Finds out which custom kinds are cluster-scoped. Returns whether the server has them all.
  bool learn_scopes(const Steps& steps);
  [[nodiscard]] std::string documents(std::span<const Manifest> manifests) const;
  [[nodiscard]] std::vector<std::string> apply_words(const Manifest& first) const;
  /// A dry run of manifests that are all forced, or none.
  CommandResult try_dry_run(std::span<const Manifest> manifests, const char* output);
  [[nodiscard]] std::string conflicts_among(std::span<const Manifest> manifests);

  void learn_secrets_of(const Step& task);
  [[nodiscard]] std::vector<NodePtr> pods_of(const Step& step, const Node& live) const;
  /// "TYPE REASON MESSAGE" for each, the latest last.
  [[nodiscard]] std::vector<std::string> events_of(const Node& live) const;

  Owner owner_;
  const Inventory& inventory_;
  bool force_conflicts_;
  Redactor redactor_;
  KubectlProcess process_;
  std::map<Type, Serving> servings_;  ///< Only kinds that exist: the others may come at any time.
};

}  // namespace hookfilter
