#pragma once

#include <initializer_list>
#include <string_view>

#include "base/text.hpp"

// What names and commands suggest.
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

/// Whether one of the words of `text` is among `terms`, in any case. A word is a run of letters, or
/// one part of camelCase. The term `*db` stands for every word that ends in db.
[[nodiscard]] bool has_term(std::string_view text, std::initializer_list<std::string_view> terms);

[[nodiscard]] bool speaks_of_migration(std::string_view text);
/// For a name, in which the word schema means a migration too.
[[nodiscard]] bool names_migration(std::string_view name);
[[nodiscard]] bool speaks_of_database(std::string_view text);
[[nodiscard]] bool speaks_of_waiting(std::string_view text);
[[nodiscard]] bool speaks_of_jobs(std::string_view text);

[[nodiscard]] bool speaks_of_store(std::string_view text);

/// The name of a kind's resource by the usual rules of English.
[[nodiscard]] std::string usual_plural(std::string_view kind);

/// Whether `name` ends in hex digits that are no date, as one that follows its content does.
[[nodiscard]] bool ends_in_hash(std::string_view name);

/// `name` without an ending that looks like a date, a UUID or a random word.
[[nodiscard]] std::string_view without_volatile_suffix(std::string_view name);

}  // namespace hookfilter
