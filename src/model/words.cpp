#include "model/words.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <string>

namespace hookfilter {
namespace {

/// Whether a word looks drawn by chance. `oauth2`, `k8sjob` and `v1beta1` do not.
bool looks_random(std::string_view word) {
  static const RE2 version(R"(v\d+(alpha|beta)\d+)");
  static const RE2 random(
      R"([a-z]*\d+[a-z]+\d[a-z\d]*|\d+[a-z]+|[a-z]{2,3}\d+[a-z]{2}|[a-f\d]{7,}|[^aeiouy\d]{6,})");
  return word.size() >= 5 && !RE2::FullMatch(word, version) && RE2::FullMatch(word, random);
}

/// A name that ends in a UUID or a date. The one group is what comes before that.
const RE2& dated_name() {
  static const RE2 dated(R"((.*?[a-z\d])[-.]+(?:[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12})"
                         R"(|20\d\d[-.]?[01]\d[-.]?[0-3]\d(?:[-.t]?\d\d){0,3}z?|\d{10,}))");
  return dated;
}

}  // namespace

bool has_term(std::string_view text, std::initializer_list<std::string_view> terms) {
  std::string word;
  const auto is_term = [&] {
    return std::ranges::any_of(terms, [&](std::string_view term) {
      return term.starts_with('*') ? word.ends_with(term.substr(1)) : word == term;
    });
  };
  char previous = ' ';
  for (const char c : text) {
    const bool is_upper = c >= 'A' && c <= 'Z';
    const bool is_letter = is_alphanumeric(c) && !is_digit(c);
    if (!is_letter || (is_upper && previous >= 'a' && previous <= 'z')) {
      if (!word.empty() && is_term()) {
        return true;
      }
      word.clear();
    }
    if (is_letter) {
      word += is_upper ? static_cast<char>(c - 'A' + 'a') : c;
    }
    previous = c;
  }
  return !word.empty() && is_term();
}

bool speaks_of_migration(std::string_view text) {
  return has_term(text, {"*migrate", "*migration", "*migrations", "migrator", "migratedb"});
}

bool names_migration(std::string_view name) {
  return speaks_of_migration(name) ||
         (has_term(name, {"schema", "schemas"}) && !has_term(name, {"registry"}));
}

bool speaks_of_database(std::string_view text) {
  return has_term(text, {"*db", "database", "databases", "*sql", "schema", "schemas"});
}

bool speaks_of_waiting(std::string_view text) {
  return has_term(text, {"wait", "waiting", "waitfor", "await", "until", "while", "check", "poll",
                         "depends", "dependency", "dependencies"});
}

bool speaks_of_jobs(std::string_view text) { return contains(lower(text), "job"); }

std::string usual_plural(std::string_view kind) {
  std::string name = lower(kind);
  if (name.ends_with('y') && name.size() > 1 &&
      !contains("aeiou", name.substr(name.size() - 2, 1))) {
    return name.substr(0, name.size() - 1) + "ies";
  }
  if (name == "endpoints") {
    return name;
  }
  const bool hisses = name.ends_with('s') || name.ends_with('x') || name.ends_with("ch");
  return name + (hisses ? "es" : "s");
}

bool speaks_of_store(std::string_view text) {
  return has_term(text, {"db", "database", "*sql", "cache", "queue", "broker", "storage"}) ||
         contains(lower(text), "s3_");
}

bool ends_in_hash(std::string_view name) {
  static const RE2 hashed(R"(.+[-.][a-f\d]{6,})");
  return RE2::FullMatch(name, hashed) && !RE2::FullMatch(name, dated_name());
}

std::string_view without_volatile_suffix(std::string_view name) {
  if (re2::StringPiece stem; RE2::FullMatch(name, dated_name(), &stem)) {
    return name.substr(0, stem.size());
  }
  const std::size_t dash = name.find_last_of("-.");
  const bool has_stem = dash != std::string_view::npos && dash > 0;
  return has_stem && looks_random(name.substr(dash + 1)) ? name.substr(0, dash) : name;
}

}  // namespace hookfilter
