#include "manifest/decoded_text.hpp"

#include <re2/re2.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <span>

#include "base/base64.hpp"

namespace hookfilter {
namespace {

/// An encoding that replaces some characters with escapes.
struct Escaping {
  RE2 escape;
  std::string (*meaning)(std::string_view escape);
};

unsigned long hex_value(std::string_view digits) {
  return std::stoul(std::string(digits), nullptr, 16);
}

std::string as_utf8(unsigned long code_point) {
  std::string bytes;
  const bool is_character = code_point < 0xd800 || (code_point > 0xdfff && code_point <= 0x10ffff);
  utf8::unchecked::append(is_character ? static_cast<std::uint32_t>(code_point) : U'?',
                          std::back_inserter(bytes));
  return bytes;
}

std::string of_url(std::string_view escape) {
  return escape == "+" ? " " : std::string(1, static_cast<char>(hex_value(escape.substr(1))));
}

std::string of_backslash(std::string_view escape) {
  if (escape.size() == 2) {
    const std::size_t control = std::string_view("nrt").find(escape[1]);
    return {control == std::string_view::npos ? escape[1] : "\n\r\t"[control]};
  }
  if (escape[1] == 'x') {
    return of_url(escape.substr(1));
  }
  const unsigned long first = hex_value(escape.substr(2, 4));
  // JSON spells a character beyond the first plane as two.
  return as_utf8(escape.size() == 6 ? first
                                    : 0x10000 + ((first & 0x3ffU) << 10U) +
                                          (hex_value(escape.substr(8)) & 0x3ffU));
}

std::string of_entity(std::string_view escape) {
  static const std::map<std::string_view, std::string> named{
      {"amp", "&"}, {"apos", "'"}, {"gt", ">"}, {"lt", "<"}, {"quot", "\""}};
  const std::string_view name = escape.substr(1, escape.size() - 2);
  if (!name.starts_with('#')) {
    return named.at(name);
  }
  return as_utf8(name[1] == 'x' ? hex_value(name.substr(2))
                                : std::stoul(std::string(name.substr(1))));
}

std::string of_doubling(std::string_view escape) { return {escape.front()}; }

std::span<const Escaping> escapings() {
  static const std::array table{
      Escaping{{R"(%[[:xdigit:]]{2})", RE2::Latin1}, of_url},
      Escaping{{R"(%[[:xdigit:]]{2}|\+)", RE2::Latin1}, of_url},
      Escaping{{R"(\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u[[:xdigit:]]{4})"
                R"(|\\x[[:xdigit:]]{2}|\\.)",
                RE2::Latin1},
               of_backslash},
      Escaping{{R"(&(?:amp|apos|gt|lt|quot|#\d{1,7}|#x[[:xdigit:]]{1,6});)", RE2::Latin1},
               of_entity},
      Escaping{{R"('\\''|'"'"'|''|""|\$\$|%%)", RE2::Latin1}, of_doubling},
  };
  return table;
}

void add_unescaped(const DecodedText& source, std::vector<DecodedText>& readings) {
  const std::string& text = source.text;
  for (const auto& [escape, meaning] : escapings()) {
    DecodedText result;
    std::size_t done = 0;
    const auto copy_up_to = [&](std::size_t end) {
      for (; done < end; ++done) {
        result.text += text[done];
        result.origins.push_back(source.origins[done]);
      }
    };
    for (re2::StringPiece found;
         escape.Match(text, done, text.size(), RE2::UNANCHORED, &found, 1);) {
      copy_up_to(static_cast<std::size_t>(found.data() - text.data()));
      result.text += meaning(found);
      result.origins.resize(result.text.size(), {source.origins[done].begin,
                                                 source.origins[done + found.size() - 1].end});
      done += found.size();
    }
    if (done > 0) {
      copy_up_to(text.size());
      readings.push_back(std::move(result));
    }
  }
}

/// A value may start anywhere in a longer one, as a password does in `user:password`.
void add_from_base64(const DecodedText& source, std::vector<DecodedText>& readings) {
  static const RE2 run(R"([\w+/-]{6,}(?:\r?\n[\w+/-]+)*)", RE2::Latin1);
  const std::string& text = source.text;
  std::array<DecodedText, 4> results;
  re2::StringPiece found;
  for (std::size_t at = 0; run.Match(text, at, text.size(), RE2::UNANCHORED, &found, 1);) {
    std::string letters;
    std::vector<std::size_t> places;
    at = static_cast<std::size_t>(found.data() - text.data());
    for (const std::size_t end = at + found.size(); at < end; ++at) {
      if (const char letter = text[at]; letter != '\r' && letter != '\n') {
        letters += letter == '-' ? '+' : letter == '_' ? '/' : letter;
        places.push_back(at);
      }
    }
    for (std::size_t skipped = 0; skipped < results.size(); ++skipped) {
      DecodedText& result = results.at(skipped);
      const std::string bytes = from_base64(std::string_view(letters).substr(skipped));
      result.text += bytes;
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        const std::size_t first = skipped + i * 4 / 3;  // Each byte is in two letters.
        result.origins.push_back(
            {source.origins[places[first]].begin, source.origins[places[first + 1]].end});
      }
    }
  }
  std::ranges::copy_if(results, std::back_inserter(readings),
                       [](const DecodedText& result) { return !result.text.empty(); });
}

}  // namespace

std::vector<DecodedText> readings_of(std::string_view text) {
  DecodedText plain{.text = std::string(text)};
  for (std::size_t i = 0; i < text.size(); ++i) {
    plain.origins.push_back({i, i + 1});
  }
  std::vector<DecodedText> once;
  add_unescaped(plain, once);
  std::vector<DecodedText> readings;
  for (const DecodedText& unescaped : once) {
    add_from_base64(unescaped, readings);
  }
  add_from_base64(plain, once);
  for (const DecodedText& decoded : once) {
    add_unescaped(decoded, readings);
  }
  std::ranges::move(once, std::back_inserter(readings));
  readings.push_back(std::move(plain));
  return readings;
}

}  // namespace hookfilter
