#pragma once

#include <string_view>

#include "base/text.hpp"

namespace hookfilter {

/// Calls `visit` with each run of `text` that could be the name of an object.
template <class Visit>
void for_each_name(std::string_view text, Visit visit) {
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && (is_alphanumeric(text[at]) || text[at] == '-' || text[at] == '.')) {
      continue;
    }
    std::string_view name = text.substr(begin, at - begin);
    while (name.ends_with('.')) {
      name.remove_suffix(1);  // The end of a sentence.
    }
    if (!name.empty()) {
      visit(name);
    }
    begin = at + 1;
  }
}

}  // namespace hookfilter
