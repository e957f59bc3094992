#include "manifest/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {

Parser::Parser(std::string_view text) {
  if (yaml_parser_initialize(&parser_) == 0) {
    throw std::bad_alloc();
  }
  // libyaml wants a pointer even to nothing.
  const char* bytes = text.empty() ? "" : text.data();
  yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(bytes),
                               text.size());
  yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
}

std::vector<std::size_t> plain_scalars_starting_with(std::string_view prefix,
                                                     std::string_view text) {
  Parser parser(text);
  std::vector<std::size_t> indexes;
  yaml_token_t token{};
  // Each token costs libyaml as much as there are open brackets, so the limit holds here too.
  for (std::size_t depth = 0; depth <= kMaxNesting && yaml_parser_scan(parser.get(), &token) != 0 &&
                              token.type != YAML_NO_TOKEN;
       yaml_token_delete(&token)) {
    if (token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
        token.type == YAML_FLOW_MAPPING_START_TOKEN) {
      ++depth;
    } else if (token.type == YAML_FLOW_SEQUENCE_END_TOKEN ||
               token.type == YAML_FLOW_MAPPING_END_TOKEN) {
      depth -= depth > 0 ? 1 : 0;
    } else if (token.type == YAML_SCALAR_TOKEN &&
               token.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
               std::string_view(reinterpret_cast<const char*>(token.data.scalar.value))
                   .starts_with(prefix)) {
      indexes.push_back(token.start_mark.index);
    }
  }
  return indexes;
}

yaml_event_type_t Events::advance() {
  yaml_event_delete(&event_);
  if (yaml_parser_parse(parser_.get(), &event_) == 0) {
    fail();
  }
  return event_.type;
}

void Events::fail_at(const yaml_mark_t& mark, const std::string& cause) const {
  const std::size_t at = byte_offset(text_, to_mark(mark));
  const std::size_t begin = at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
  if (contains(text_.substr(begin, text_.find('\n', at) - begin), "{{")) {
    throw SyntaxError(
        mark.line,
        "this is an unrendered {{ }} template; pipe the output of `helm template` instead");
  }
  throw SyntaxError(mark.line, cause);
}

void Events::fail() const {
  if (parser_->error == YAML_MEMORY_ERROR) {
    throw std::bad_alloc();
  }
  if (parser_->error == YAML_READER_ERROR) {
    const auto line = std::ranges::count(text_.substr(0, parser_->problem_offset), '\n');
    throw SyntaxError(static_cast<std::size_t>(line),
                      fmt::format("binary data, or text that is not UTF-8: {}", parser_->problem));
  }
  if (parser_->context == nullptr) {
    fail_at(parser_->problem_mark, fmt::format("invalid YAML: {}", parser_->problem));
  }
  // An open quote or a key without a colon is noticed lines after the place that needs fixing.
  const bool began_earlier =
      parser_->error == YAML_SCANNER_ERROR &&
      (contains(parser_->context, "quoted scalar") || contains(parser_->context, "simple key"));
  const bool ran_out = byte_offset(text_, to_mark(parser_->problem_mark)) == text_.size();
  fail_at(began_earlier || ran_out ? parser_->context_mark : parser_->problem_mark,
          fmt::format("invalid YAML: {} {}", parser_->problem, parser_->context));
}

}  // namespace hookfilter
