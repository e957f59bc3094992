#include "manifest/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

/// The offset after the string that opens at `quote`, or the size of `text` if it never closes.
std::size_t string_end(std::string_view text, std::size_t quote) {
  for (std::size_t at = quote + 1; at < text.size(); ++at) {
    if (text[at] == '"') {
      return at + 1;
    }
    if (text[at] == '\\') {
      ++at;
    }
  }
  return text.size();
}

/// The length of the braces that `text` starts with. Whether they hold JSON is checked afterwards.
std::size_t object_length(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '"') {
      at = string_end(text, at);
      continue;
    }
    if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}' && --depth == 0) {
      return at + 1;
    }
    ++at;
  }
  return text.size();
}

/// A JSON string, in a spelling that YAML shares.
std::string respell(std::string_view literal) {
  static const RE2 foreign(
      R"(\\/|\\u[dD][89abAB]|[\x{7f}-\x{9f}\x{2028}\x{2029}\x{fffe}\x{ffff}])");
  if (!RE2::PartialMatch(literal, foreign)) {
    return std::string(literal);
  }
  // Decoding and encoding leaves only the escapes that YAML has too, but every character raw.
  std::string text = nlohmann::json::parse(literal).dump();
  const auto escape = [&](const std::string& code) {
    text = replace_all(text, nlohmann::json::parse('"' + code + '"').get<std::string>(), code);
  };
  for (unsigned code = 0x7f; code <= 0x9f; ++code) {
    escape(fmt::format("\\u{:04x}", code));
  }
  for (const char* code : {"\\u2028", "\\u2029", "\\ufffe", "\\uffff"}) {
    escape(code);
  }
  return text;
}

}  // namespace

std::vector<std::string_view> json_objects(std::string_view text) {
  std::vector<std::string_view> objects;
  for (auto at = text.find_first_not_of(kSpace); at != std::string_view::npos;
       at = text.find_first_not_of(kSpace)) {
    text.remove_prefix(at);
    if (!text.starts_with('{')) {
      return {};
    }
    const std::string_view object = text.substr(0, object_length(text));
    if (!nlohmann::json::accept(object)) {
      return {};
    }
    objects.push_back(object);
    text.remove_prefix(object.size());
  }
  return objects;
}

std::optional<std::string> json_as_yaml(std::string_view json) {
  std::string yaml;
  std::size_t copied = 0;
  for (auto at = json.find('"'); at != std::string_view::npos; at = json.find('"', copied)) {
    const std::size_t end = string_end(json, at);
    yaml.append(json.substr(copied, at - copied)).append(respell(json.substr(at, end - at)));
    copied = end;
    const std::size_t next = json.find_first_not_of(kSpace, end);
    if (json[next] == ':' && contains(json.substr(end, next - end), "\n")) {
      yaml.append(":").append(json.substr(end, next - end));
      copied = next + 1;
    }
  }
  yaml.append(json.substr(copied));
  return yaml == json ? std::nullopt : std::optional(std::move(yaml));
}

}  // namespace hookfilter
