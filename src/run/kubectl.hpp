#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "run/cluster.hpp"
#include "run/discovery.hpp"
#include "run/kubectl_process.hpp"

namespace hookfilter {

/// A cluster, through the user's own kubectl. Objects travel as its input, so no name is ever
/// taken for a flag, and the values of Secrets are blanked in whatever it says.
class Kubectl final : public Cluster {
 public:
  Kubectl(const Connection& connection, const Inventory& inventory,
          std::chrono::milliseconds timeout, bool force_conflicts);

  std::vector<NodePtr> get(const Steps& steps, Patience patience) override;
  void apply(std::span<const Manifest> manifests) override;
  void take_over(const Steps& steps) override;
  void remove(const Steps& steps) override;
  void restore_ttl(const Step& job) override;
  std::string log_tail(const Step& task) override;
  std::string latest_events(const Step& step) override;

 private:
  /// An API version and a kind, as the input has them.
  using Type = std::pair<std::string, std::string>;

  [[nodiscard]] const std::string& namespace_of(const Item& item) const;
  [[nodiscard]] const Serving* known_serving(const Step& step) const;
  /// The API version under which to ask for the object of `step`.
  [[nodiscard]] const std::string& version_of(const Step& step) const;
  /// Documents that only name the objects.
  [[nodiscard]] std::string stubs(const Steps& steps) const;

  /// Asks the server how it serves these kinds, and returns the steps whose kind it has.
  Steps discover(Steps steps, Patience patience);
  /// Runs a command on the objects in `input`, which are those of `steps`, and returns its stdout.
  std::string run_on(const Steps& steps, std::vector<std::string> words, std::string_view input,
                     Patience patience = {});
  /// Runs a command on those objects whose kind the server has, under a version that it serves.
  std::string run_on_served(const Steps& steps, const std::vector<std::string>& words,
                            Patience patience = {});
  std::vector<NodePtr> fetch(const Steps& steps, Patience patience);
  void learn_secrets_of(const Step& task);

  std::string ns_;
  const Inventory& inventory_;
  bool force_conflicts_;
  Redactor redactor_;
  KubectlProcess process_;
  std::map<Type, Serving> servings_;  ///< Only kinds that exist: the others may come at any time.
};

}  // namespace hookfilter
