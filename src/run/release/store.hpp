#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/kubectl_process.hpp"
#include "run/release/record.hpp"

namespace hookfilter {

/// Where records are kept. Throws ClusterError.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  virtual std::optional<Record> read(const Owner& owner, RetryPolicy time_limit) = 0;
  /// Fails unless the stored record is still at `record.version`. Returns its new version.
  virtual std::string write(const Record& record, RetryPolicy time_limit) = 0;
  virtual void erase(const Owner& owner) = 0;
};

/// Records as Secrets, through the user's own kubectl.
class SecretStore final : public Store {
 public:
  SecretStore(const Connection& connection, std::chrono::milliseconds timeout)
      : process_(connection, timeout, redactor_) {}

  std::optional<Record> read(const Owner& owner, RetryPolicy time_limit) override;
  std::string write(const Record& record, RetryPolicy time_limit) override;
  void erase(const Owner& owner) override;

  /// The Secrets of the records in the namespace `ns`, or in all if that is nullopt.
  [[nodiscard]] std::vector<NodePtr> secrets_in(const std::optional<std::string>& ns);

 private:
  Redactor redactor_;
  KubectlProcess process_;
};

}  // namespace hookfilter
