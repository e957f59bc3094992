#include "manifest/redactor.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "manifest/decoded_text.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kShortestSecret = 4;

}  // namespace

void Redactor::learn(const Node& secret) {
  static const RE2 password_of_url(R"(://[^\s:/@]*:([^\s/]+)@)", RE2::Latin1);
  for (const std::string& value : secret_values(secret)) {
    learn_text(value);
    if (contains(value, "\n")) {
      std::ranges::for_each(split(value, '\n'), [&](std::string_view line) { learn_text(line); });
    }
    re2::StringPiece rest(value);
    for (std::string password; RE2::FindAndConsume(&rest, password_of_url, &password);) {
      for (const DecodedText& reading : readings_of(password)) {
        // Only a reading that covers all of it can be the password.
        if (reading.origins.front().begin == 0 && reading.origins.back().end == password.size()) {
          learn_text(reading.text);
        }
      }
    }
  }
}

void Redactor::learn_text(std::string_view text) {
  text = trim(text);
  if (text.size() < kShortestSecret) {
    return;
  }
  for (const std::string& spelling : {std::string(text), to_hex(text), upper(to_hex(text))}) {
    values_[spelling.substr(0, kShortestSecret)].insert(spelling);
  }
}

std::string Redactor::refusal_of(const Object& object, std::string message) const {
  // A value of the wrong type becomes 1.2e+23, for example.
  static const RE2 mistyped(R"((\.(?:data|stringData)\b.*?: expected [^,]*, got ).*)");
  if (object.is_secret()) {
    RE2::GlobalReplace(&message, mistyped, R"(\1[secret])");
  }
  return redacted(std::move(message));
}

std::string Redactor::redacted(std::string text) const {
  if (values_.empty()) {
    return text;
  }
  // All are found before any is replaced, so two values that overlap leave nothing of either.
  std::vector<bool> is_secret(text.size());
  for (const auto& [reading, origins] : readings_of(text)) {
    for (std::size_t at = 0; at + kShortestSecret <= reading.size(); ++at) {
      const auto candidates = values_.find(reading.substr(at, kShortestSecret));
      if (candidates == values_.end()) {
        continue;
      }
      for (const std::string& value : candidates->second) {
        if (std::string_view(reading).substr(at).starts_with(value)) {
          const std::size_t begin = origins[at].begin;
          std::fill_n(is_secret.begin() + static_cast<std::ptrdiff_t>(begin),
                      origins[at + value.size() - 1].end - begin, true);
        }
      }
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
