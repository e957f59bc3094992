#include "base/base64.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  unsigned buffer = 0;
  unsigned bits = 0;
  for (const char byte : bytes) {
    buffer = buffer << 8U | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) {
      text += kAlphabet[(buffer >> (bits - 6)) & 0x3fU];
    }
  }
  if (bits > 0) {
    text += kAlphabet[(buffer << (6 - bits)) & 0x3fU];
  }
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  unsigned buffer = 0;
  unsigned bits = 0;
  for (const char letter : text) {
    const std::size_t value = kAlphabet.find(letter);
    if (value == std::string_view::npos) {
      continue;
    }
    buffer = buffer << 6U | static_cast<unsigned>(value);
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes += static_cast<char>(buffer >> bits);
    }
  }
  return bytes;
}

}  // namespace hookfilter
