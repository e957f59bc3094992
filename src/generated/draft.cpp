#include "generated/draft.hpp"

#include <map>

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

Graft graft_of(const Slot& slot, const Spellings& rendered) {
  const GeneratedValue& value = *slot.value;
  Graft graft{value.path, slot.former_scalar};
  if (!slot.former_scalar || slot.text != slot.former) {
    Node scalar = *value.scalar;
    scalar.text = value.is_base64 ? to_base64(slot.text) : slot.text;
    if (type_of(scalar) != type_of(*value.scalar)) {
      scalar.style = Node::Style::double_quoted;
    }
    graft.scalar = std::make_shared<const Node>(std::move(scalar));
  } else if (!slot.former_spelling.empty()) {
    graft.spellings.push_back(slot.former_spelling);
  }
  graft.spellings.push_back(
      with_lines(std::string(rendered.of(*value.scalar)), value.scalar->text, graft.scalar->text));
  return graft;
}

}  // namespace

Draft::Draft(const GeneratedObject& object, const PreviousObject* before)
    : generated(&object), previous(before) {
  for (const GeneratedValue& value : object.values) {
    slots.push_back({.value = &value, .text = value.text()});
  }
  if (previous == nullptr) {
    return;
  }
  const Spellings spellings(previous->object.text);
  auto data =
      object.object.is_secret() ? text_data(*previous->root) : std::map<std::string, std::string>();
  for (Slot& slot : slots) {
    const GeneratedValue& value = *slot.value;
    if (value.is_name()) {
      slot.former = former_name(value, previous->object);
    } else if (NodePtr scalar = counterpart(object.root, value.path, previous->root);
               scalar && !scalar->string().empty()) {
      slot.former = value.is_base64 ? from_base64(scalar->text) : scalar->text;
      slot.former_spelling = spellings.of(*scalar);
      slot.former_scalar = std::move(scalar);
    } else if (value.path.size() == 2 && value.path[0] != "metadata") {
      slot.former = data[value.path[1]];  // In a Secret, `stringData` and `data` are one.
    }
  }
}

std::vector<Graft> Draft::grafts() const {
  const Spellings rendered(generated->object.text);
  std::vector<Graft> grafts;
  for (const Slot& slot : slots) {
    if (slot.text != slot.value->text()) {
      grafts.push_back(graft_of(slot, rendered));
    }
  }
  return grafts;
}

}  // namespace hookfilter
