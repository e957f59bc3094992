#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "manifest/node.hpp"

namespace hookfilter {

/// Blanks the values of Secrets in what kubectl, the API server or a task says.
class Redactor {
 public:
  void learn(const Node& secret);

  /// `text` with `[secret]` for each value, or line of a value, however it is encoded. Those of
  /// fewer than four characters stay, since blanking every "1" would hide the message instead.
  [[nodiscard]] std::string redacted(std::string text) const;

 private:
  void learn_text(std::string_view text);

  std::unordered_map<std::string, std::set<std::string>> values_;  ///< By how they start.
};

}  // namespace hookfilter
