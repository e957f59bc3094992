#include "rules/naming/gist.hpp"

#include <re2/re2.h>

#include "manifest/parse.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

/// Whether the value under this key, or of a variable of this name, may well be generated.
bool names_volatile_value(std::string_view name) {
  return has_term(name, {"*password", "pass",   "passwd",    "secret", "token",  "key",
                         "salt",      "nonce",  "rand",      "random", "rollme", "bust",
                         "uuid",      "id",     "timestamp", "time",   "date",   "now",
                         "checksum",  "bundle", "crt",       "cert"}) &&
         name != "key" && !has_term(name, {"ref", "name", "file", "path", "sh", "sql", "py"});
}

/// `text` without times, UUIDs, and the runs of letters and digits that no person has typed.
std::string steady_words(std::string text, const std::set<std::string_view>& names) {
  static const RE2 fleeting(
      R"((?s)-----BEGIN.*?-----END|[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}|\d{8,}|)"
      R"(\d{4}-\d\d-\d\d(?:[T _-][\d:.-]+(?:Z| ?[+-][\d:]+)?(?: \w+ m=[+\d.]+)?)?|[A-Za-z\d+/]{40,}=*)");
  static const RE2 drawn(
      R"([a-f\d]{12,}|\w*(?:[a-z][A-Z]\w*[a-z][A-Z]|[A-Z]{2}[a-z]|[a-z][A-Z]{2}|\d[A-Za-z]|[A-Z]\d)\w*)");
  // The value of a flag or a setting such as `--password=...`.
  static const RE2 assigned(R"((?i)((?:password|secret|token|nonce)["']?\s*[:=]\s*)\S+)");
  RE2::GlobalReplace(&text, fleeting, "");
  RE2::GlobalReplace(&text, assigned, R"(\1)");
  std::string kept;
  const char* end = text.data();
  for_each_name(text, [&](std::string_view word) {
    kept.append(end, word.data());
    end = std::to_address(word.end());
    if (!names.contains(word) && (word.size() < 5 || !RE2::FullMatch(word, drawn))) {
      kept += word;
    }
  });
  return kept.append(end);
}

void add_gist(const Node& node, std::string_view key, const std::set<std::string_view>& names,
              std::string& gist) {
  if (node.is_scalar() && !names_volatile_value(key)) {
    gist += key == "image" ? node.text : steady_words(node.text, names);
  }
  gist += '(';
  for (const NodePtr& item : node.items) {
    add_gist(*item, key, names, gist);
  }
  std::vector<const Entry*> entries;
  std::ranges::transform(node.entries, std::back_inserter(entries), [](auto& one) { return &one; });
  std::ranges::sort(entries, {}, [](const Entry* one) { return std::string_view(one->key->text); });
  for (const Entry* entry : entries) {
    const std::string& name = entry->key->text;
    if (name != "metadata") {
      gist += name;
      add_gist(*entry->value, name == "value" ? node["name"].string() : name, names, gist);
    }
  }
  gist += ')';
}

}  // namespace

std::string gist_of(const Object& object, const std::set<std::string_view>& names) {
  const NodePtr root = parse(object.text).root;
  std::string gist;
  if (!object.is_secret()) {
    add_gist(*root, "", names, gist);
    return gist;
  }
  for (const std::string_view field : {"data", "stringData"}) {
    for (const Entry& entry : (*root)[field].entries) {
      gist += entry.key->text + " ";
    }
  }
  return gist;
}

}  // namespace hookfilter
