#pragma once

#include <yaml.h>

#include <string_view>

namespace hookfilter {

/// Hands a text to a libyaml parser. Both must outlive it, and it must outlive the parse.
///
/// libyaml decodes its input a character at a time, which is a fifth of the time of a parse and
/// changes nothing for printable ASCII. Runs of that are therefore copied straight to its decoded
/// buffer. This relies on how version 0.2 keeps that buffer, so any other gets every byte to
/// decode.
class Feed {
 public:
  Feed(yaml_parser_t& parser, std::string_view text);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() = default;

 private:
  static int read(void* self, unsigned char* raw, std::size_t room, std::size_t* size);
  void copy_ascii_run();

  yaml_parser_t& parser_;
  std::string_view rest_;
};

}  // namespace hookfilter
