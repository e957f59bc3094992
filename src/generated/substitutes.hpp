#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace hookfilter {

/// One password or certificate often stands in several objects. This makes them agree: it knows
/// which new texts give way to old ones, and which have to stay new.
class Substitutes {
 public:
  /// `text` stays wherever it stands.
  void renew(std::string_view text);

  /// `text` gives way to `former`, unless it is renewed or has a substitute already.
  void add(std::string_view text, std::string_view former);

  [[nodiscard]] bool has_renewed_part(std::string_view text) const;

  /// `text` with the former value of each part that has one.
  [[nodiscard]] std::string applied_to(std::string text) const;

 private:
  std::set<std::string> renewed_;
  std::map<std::string, std::string> former_;
};

}  // namespace hookfilter
