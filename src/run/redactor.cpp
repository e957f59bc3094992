#include "run/redactor.hpp"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kShortestSecret = 4;

/// `text` as it stands between the quotes of a string in JSON, or in a message of a Go program.
std::string escaped(std::string_view text, bool ascii_only = false) {
  const std::string quoted =
      nlohmann::json(text).dump(-1, ' ', ascii_only, nlohmann::json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

/// Go's JSON also escapes what means something in HTML.
std::string escaped_by_go(std::string_view text) {
  return replace_all(replace_all(replace_all(escaped(text), "<", "\\u003c"), ">", "\\u003e"), "&",
                     "\\u0026");
}

/// The API server prints a value of the wrong type in a form of its own, such as 1.2e+23.
void blank_mistyped_values(std::string& text) {
  static const RE2 mistyped(R"((\.(?:data|stringData)\b.*?: expected [^,]*, got ).*)");
  if (contains(text, "Kind=Secret")) {
    RE2::GlobalReplace(&text, mistyped, R"(\1[secret])");
  }
}

}  // namespace

void Redactor::learn(const Node& secret) {
  for (const std::string& value : secret_values(secret)) {
    learn_text(value);
    if (contains(value, "\n")) {
      std::ranges::for_each(split(value, '\n'), [&](std::string_view line) { learn_text(line); });
    }
  }
}

void Redactor::learn_text(std::string_view text) {
  text = trim(text);
  if (text.size() < kShortestSecret || !spellings_.emplace(text).second) {
    return;
  }
  for (const std::string& once : {escaped(text), escaped(text, true), escaped_by_go(text)}) {
    spellings_.insert({once, escaped(once)});  // A message may quote a whole JSON object.
  }
}

std::string Redactor::redacted(std::string text) const {
  blank_mistyped_values(text);
  // All are found before any is replaced, so two values that overlap leave nothing of either.
  std::vector<bool> is_secret(text.size());
  for (const std::string& spelling : spellings_) {
    for (auto at = text.find(spelling); at != std::string::npos;
         at = text.find(spelling, at + spelling.size())) {
      std::fill_n(is_secret.begin() + static_cast<std::ptrdiff_t>(at), spelling.size(), true);
    }
  }
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_secret[at]) {
      result += text[at];
    } else if (at == 0 || !is_secret[at - 1]) {
      result += "[secret]";
    }
  }
  return result;
}

}  // namespace hookfilter
