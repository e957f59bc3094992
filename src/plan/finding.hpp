#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/item.hpp"

namespace hookfilter {

enum class Severity : std::uint8_t { note, warning, error };

[[nodiscard]] std::string_view name_of(Severity severity);

/// In a fix, this stands for the pattern that matches the objects of the message.
constexpr std::string_view kSubject = "Kind/NAME";

/// One fault of one object. Findings that differ in nothing but the object make one message.
struct Finding {
  Severity severity = Severity::warning;
  std::string message;                ///< What is wrong, in a few words that follow the label.
  std::vector<std::string> evidence;  ///< Why, in whole sentences.
  std::string repair;                 ///< What was done about it; empty if nothing was.
  std::vector<std::string> fixes;     ///< Each is one way out. The rule's own fix is the default.
  bool is_mild = false;   ///< The fault is likely to do no harm, though it is repaired to be sure.
  bool is_guess = false;  ///< The manifests only suggest the fault.
  bool is_asked_for = false;    ///< It is repaired because the user has followed its advice.
  bool is_side_effect = false;  ///< Our own order would cause it, and not the chart.
  std::string_view rule;
  const Item* item = nullptr;
  const Item* origin = nullptr;  ///< The object whose needs have brought `item` ahead, or `item`.

  /// Whether it is a warning or an error that is left for the user.
  [[nodiscard]] bool is_open() const { return severity != Severity::note && repair.empty(); }
};

}  // namespace hookfilter
