#include "generated/spans.hpp"

#include <doctest/doctest.h>

#include <random>

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// `text` with its blanks filled from `previous`, or with `?` where that has nothing for one.
std::string refilled(const std::string& text, std::string_view second, std::string_view previous) {
  const std::vector<GeneratedSpan> blanks = blanks_in(text, second);
  std::string result = text;
  if (blanks.empty()) {
    return result;
  }
  const auto values = recall(text, blanks, previous);
  for (std::size_t i = blanks.size(); i-- > 0;) {
    result.replace(blanks[i].begin, blanks[i].size, values[i].value_or("?"));
  }
  return result;
}

}  // namespace

TEST_CASE("only the generated parts of a text are taken from the previous one") {
  struct Case {
    std::string text;
    std::string_view second;
    std::string_view previous;
    std::string_view want;
  };
  const std::vector<Case> cases{
      {"aaaa", "bbbb", "given by hand", "given by hand"},
      {"a+aa/a==", "bb+b/b==", "cccccc==", "cccccc=="},
      {"db://bob:aaaa@new/x", "db://bob:bbbb@new/x", "db://al:cccc@old/x", "db://bob:cccc@new/x"},
      {"db://al:aaaa@new", "db://al:bbbb@new", "db://al:short@old", "db://al:short@new"},
      {"aaaa:80", "bbbb:80", "cccc:81", "cccc:80"},
      {"aaaa:42:key=dddd", "bbbb:42:key=eeee", "cccc:41:key=ffff", "cccc:42:key=ffff"},
      {"aaaa:42:dddd", "bbbb:42:eeee", "cccc:41:ffff", "cccc:42:?"},
      {"key=aaaa", "key=bbbb", "key=cccc extra=1", "key=cccc"},
      {"one=aaaa\ntwo=dddd", "one=bbbb\ntwo=eeee", "two=ffff\none=cccc", "one=cccc\ntwo=ffff"},
      {"new_key=aaaa\nold_key=dddd", "new_key=bbbb\nold_key=eeee", "old_key=ffff",
       "new_key=?\nold_key=ffff"},
      {"password=aaaaaa", "password=bbbbbb", "use_password=true", "password=?"},
      {"one:\n key: mine\ntwo:\n key: aaaa", "one:\n key: mine\ntwo:\n key: bbbb",
       "one:\n key: mine", "one:\n key: mine\ntwo:\n key: ?"},
      {"made 2026-01-02T03:04:05Z", "made 2026-01-02T03:04:06Z", "made 2025-12-31T23:59:59Z",
       "made 2025-12-31T23:59:59Z"},
      {"red,blue,green", "green,red,blue", "blue,red", "red,blue,green"},
  };
  for (const Case& one : cases) {
    CAPTURE(one.text);
    CHECK(refilled(one.text, one.second, one.previous) == one.want);
  }
}

TEST_CASE("random texts are found again, whatever they happen to have in common") {
  std::mt19937 random(1);
  const auto word = [&](std::string_view letters) {
    std::string text;
    while (text.size() < 24) {
      text += letters[random() % letters.size()];
    }
    return text;
  };
  std::string ascii;
  for (char c = ' '; c <= '~'; ++c) {
    ascii += c;
  }
  const std::string base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (const std::string& letters : {base64, ascii}) {
    for (const std::string_view form : {"@", "host: db\nkey: @\n", R"({"key":"@","port":80})"}) {
      for (int round = 0; round < 500; ++round) {
        const auto render = [&] { return replace_all(form, "@", word(letters)); };
        const std::string previous = render();
        const std::string text = render();
        const std::string second = render();
        CAPTURE(text);
        CAPTURE(second);
        REQUIRE(refilled(text, second, previous) == previous);
      }
    }
  }
}

}  // namespace hookfilter
