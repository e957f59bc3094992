#include "manifest/node.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/text.hpp"

namespace hookfilter {
namespace {

using namespace std::string_view_literals;

constexpr std::array kNull{""sv, "~"sv, "null"sv, "Null"sv, "NULL"sv};
constexpr std::array kTrue{"true"sv, "True"sv, "TRUE"sv, "yes"sv, "Yes"sv, "YES"sv,
                           "on"sv,   "On"sv,   "ON"sv,   "y"sv,   "Y"sv};
constexpr std::array kFalse{"false"sv, "False"sv, "FALSE"sv, "no"sv, "No"sv, "NO"sv,
                            "off"sv,   "Off"sv,   "OFF"sv,   "n"sv,  "N"sv};

bool is_number(std::string_view text) {
  if (!is_digit(text.front()) && !contains("+-.", text.substr(0, 1))) {
    return false;
  }
  static const RE2 number(
      R"([-+]?(0[xX][0-9a-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+|\.(inf|Inf|INF|nan|NaN|NAN))"
      R"(|(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?))");
  return RE2::FullMatch(text, number);
}

void append_canonical(const Node& node, std::string& out) {
  const auto append_text = [&](char type, std::string_view text) {
    fmt::format_to(std::back_inserter(out), "{}{}:{}", type, text.size(), text);
  };
  if (node.is_sequence()) {
    out += '[';
    for (const NodePtr& item : node.items) {
      append_canonical(*item, out);
    }
    out += ']';
  } else if (node.is_mapping()) {
    std::vector<Entry> sorted = node.entries;
    std::ranges::sort(sorted, {}, [](const Entry& e) -> std::string_view { return e.key->text; });
    out += '{';
    for (const Entry& entry : sorted) {
      append_text('k', entry.key->text);
      append_canonical(*entry.value, out);
    }
    out += '}';
  } else {
    switch (type_of(node)) {
      case ScalarType::null:
        out += '~';
        break;
      case ScalarType::boolean:
        out += node.is_true() ? 't' : 'f';
        break;
      case ScalarType::number:
        append_text('n', node.text);
        break;
      case ScalarType::string:
        append_text('s', node.text);
        break;
    }
  }
}

NodePtr scalar(std::string_view text, Node::Style style) {
  return std::make_shared<const Node>(Node{.style = style, .text = std::string(text)});
}

}  // namespace

bool Node::is_null() const {
  return is_scalar() && holds(kNull, text) && type_of(*this) == ScalarType::null;
}

bool Node::is_true() const { return holds(kTrue, text) && type_of(*this) == ScalarType::boolean; }

std::string_view Node::string() const { return is_null() ? ""sv : text; }

const Entry* Node::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return entry.key->text == key; });
  return found == entries.end() ? nullptr : &*found;
}

const Node& Node::operator[](std::string_view key) const {
  static const Node null;
  const Entry* entry = find(key);
  return entry == nullptr ? null : *entry->value;
}

ScalarType plain_type(std::string_view text) {
  if (holds(kNull, text)) {
    return ScalarType::null;
  }
  if (holds(kTrue, text) || holds(kFalse, text)) {
    return ScalarType::boolean;
  }
  return is_number(text) ? ScalarType::number : ScalarType::string;
}

ScalarType type_of(const Node& scalar) {
  constexpr std::array kTypedTags{"tag:yaml.org,2002:null"sv, "tag:yaml.org,2002:bool"sv,
                                  "tag:yaml.org,2002:int"sv, "tag:yaml.org,2002:float"sv};
  const bool typed_by_text =
      scalar.tag.empty() ? scalar.style == Node::Style::plain : holds(kTypedTags, scalar.tag);
  return typed_by_text ? plain_type(scalar.text) : ScalarType::string;
}

bool same_values(const Node& a, const Node& b) {
  if (a.shape != b.shape || a.tag != b.tag) {
    return false;
  }
  if (a.is_scalar()) {
    return a.text == b.text ? a.style == b.style || type_of(a) == type_of(b)
                            : a.is_null() && b.is_null();
  }
  const auto same_item = [](const NodePtr& x, const NodePtr& y) { return same_values(*x, *y); };
  const auto same_entry = [&](const Entry& x, const Entry& y) {
    return same_item(x.key, y.key) && same_item(x.value, y.value);
  };
  return std::ranges::equal(a.items, b.items, same_item) &&
         std::ranges::equal(a.entries, b.entries, same_entry);
}

std::string canonical(const Node& node) {
  std::string out;
  append_canonical(node, out);
  return out;
}

namespace yaml {

NodePtr string(std::string_view text) { return scalar(text, Node::Style::double_quoted); }

NodePtr word(std::string_view text) {
  const auto is_simple = [](char c) { return is_alphanumeric(c) || contains("-_./", {&c, 1}); };
  const bool simple = plain_type(text) == ScalarType::string && is_alphanumeric(text.front()) &&
                      !is_digit(text.front()) && std::ranges::all_of(text, is_simple);
  return simple ? scalar(text, Node::Style::plain) : string(text);
}

NodePtr boolean(bool value) { return scalar(value ? "true" : "false", Node::Style::plain); }

NodePtr sequence(std::vector<NodePtr> items) {
  return std::make_shared<const Node>(
      Node{.shape = Node::Shape::sequence, .items = std::move(items)});
}

NodePtr mapping(const Fields& fields) {
  Node node{.shape = Node::Shape::mapping};
  for (const auto& [key, value] : fields) {
    node.entries.push_back({.key = word(key), .value = value});
  }
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace yaml
}  // namespace hookfilter
