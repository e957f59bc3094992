#include "generated/memory.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "generated/counterpart.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// Turns the YAML `spelling` of the text `from` into one of `to`, in the same style: a block scalar
/// keeps its indentation, for example.
std::string with_lines(std::string spelling, std::string_view from, std::string_view to) {
  if (const std::size_t at = spelling.find(from); at != std::string::npos) {
    return spelling.replace(at, from.size(), to);
  }
  const std::size_t body = spelling.find('\n') + 1;
  const std::size_t first = spelling.find(trim(first_line(from)), body);
  if (body == 0 || first == std::string::npos) {
    return spelling;
  }
  const std::string indent(first - spelling.rfind('\n', first) - 1, ' ');
  const std::string_view line_break = spelling[body - 2] == '\r' ? "\r\n" : "\n";
  spelling.resize(body);
  for (; !to.empty(); to.remove_prefix(first_line(to).size())) {
    const std::string_view line = to.substr(0, to.find('\n'));
    spelling.append(line.empty() ? "" : indent).append(line).append(line_break);
  }
  return spelling;
}

}  // namespace

Memory memory_of(const GeneratedValue& value, const GeneratedObject& object,
                 const PreviousObject* previous) {
  Memory memory{.parts = std::vector<std::optional<std::string>>(value.blanks.size())};
  if (previous == nullptr) {
    return memory;
  }
  if (value.is_name()) {
    memory.text = former_name(value, previous->object);
    std::ranges::transform(value.blanks, memory.parts.begin(),
                           [&](GeneratedSpan blank) { return std::string(blank.in(memory.text)); });
    return memory;
  }
  if (NodePtr scalar = counterpart(object.root, value.path, previous->root);
      scalar && !scalar->string().empty()) {
    memory.text = value.is_base64 ? from_base64(scalar->text) : scalar->text;
    memory.spelling = previous->is_live() ? "" : spelling_of(*scalar, previous->object.text);
    memory.scalar = std::move(scalar);
  } else if (object.object.is_secret() && value.path.size() == 2 && value.path[0] != "metadata") {
    memory.text = text_data(*previous->root)[value.path[1]];  // `stringData` and `data` are one.
  }
  if (!memory.text.empty()) {
    memory.parts = recall(value.text, value.blanks, memory.text);
  }
  return memory;
}

Graft graft_of(const GeneratedValue& value, const Object& object, const Memory& memory,
               const std::string& text) {
  Graft graft{value.path, memory.scalar};
  if (!memory.scalar || text != memory.text) {
    Node scalar = *value.scalar;
    scalar.text = value.is_base64 ? to_base64(text) : text;
    if (type_of(scalar) != type_of(*value.scalar)) {
      scalar.style = Node::Style::double_quoted;
    }
    graft.scalar = std::make_shared<const Node>(std::move(scalar));
  } else if (!memory.spelling.empty()) {
    graft.spellings.push_back(memory.spelling);
  }
  graft.spellings.push_back(with_lines(std::string(spelling_of(*value.scalar, object.text)),
                                       value.scalar->text, graft.scalar->text));
  return graft;
}

}  // namespace hookfilter
