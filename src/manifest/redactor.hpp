#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "manifest/object.hpp"

namespace hookfilter {

/// Blanks secret values in what Helm, the API server or a task says.
class Redactor {
 public:
  void learn(const Node& secret);
  void learn_text(std::string_view text);

  /// `text` with `[secret]` for each value, or line of a value, however it is encoded. Those of
  /// fewer than four characters stay, since blanking every "1" would hide the message instead.
  [[nodiscard]] std::string redacted(std::string text) const;

  /// The same for the server's refusal of `object`, which may spell a Secret's value its own way.
  [[nodiscard]] std::string refusal_of(const Object& object, std::string message) const;

 private:
  std::unordered_map<std::string, std::set<std::string>> values_;  ///< By how they start.
};

}  // namespace hookfilter
