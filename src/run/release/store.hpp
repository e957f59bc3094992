#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/live_objects.hpp"
#include "run/release/record.hpp"

namespace hookfilter {

/// Where records are kept. Throws ClusterError.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  virtual std::optional<Record> read(const Owner& owner, TimeLimit time_limit) = 0;
  /// Fails unless the stored record is still at `record.version`. Returns its new version.
  virtual std::string write(const Record& record, TimeLimit time_limit) = 0;
  virtual void erase(const Owner& owner) = 0;
};

/// Records as Secrets.
class SecretStore final : public Store {
 public:
  explicit SecretStore(Cluster& cluster) : cluster_(cluster) {}

  std::optional<Record> read(const Owner& owner, TimeLimit time_limit) override;
  std::string write(const Record& record, TimeLimit time_limit) override;
  void erase(const Owner& owner) override;

  /// The Secrets of the records in the namespace `ns`, or in all if that is empty.
  [[nodiscard]] std::vector<NodePtr> secrets_in(const std::string& ns);
  /// Whether Helm has installed a release of this name, as far as the user may see that.
  [[nodiscard]] bool has_helm_release(const Owner& owner);

 private:
  Cluster& cluster_;
};

}  // namespace hookfilter
