#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "run/cluster.hpp"
#include "run/connection.hpp"

namespace hookfilter {

/// A cluster, through the user's own kubectl. Objects travel on its stdin, so no name is ever
/// taken for a flag, and the values of the input's Secrets are blanked in whatever it says.
class Kubectl final : public Cluster {
 public:
  Kubectl(Connection connection, const Inventory& inventory, std::chrono::milliseconds time_limit,
          bool force_conflicts);

  std::vector<NodePtr> get(const Steps& steps) override;
  void apply(std::span<const Manifest> manifests) override;
  void remove(const Steps& steps) override;
  void restore_ttl(const Step& job) override;
  std::string log_tail(const Step& task) override;
  std::string latest_events(const Step& step) override;

 private:
  [[nodiscard]] const std::string& namespace_of(const Step& step) const;
  [[nodiscard]] std::string stubs(const Steps& steps) const;
  [[nodiscard]] CommandResult call(std::vector<std::string> words, std::string_view input) const;
  /// Runs a command on the objects in `input`, which are those of `steps`, and returns its stdout.
  /// Only for `apply` is it an error that an object, or its kind, does not exist.
  std::string call_on(const Steps& steps, std::vector<std::string> words, std::string_view input);
  [[nodiscard]] std::string redacted(std::string text) const;

  Connection connection_;
  const Inventory& inventory_;
  std::chrono::milliseconds time_limit_;
  bool force_conflicts_;
};

}  // namespace hookfilter
