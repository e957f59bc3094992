#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hookfilter {

/// A position in a document as libyaml counts it: in characters, not bytes, and from zero.
struct Mark {
  std::uint32_t index = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct Node;

/// Nodes are immutable, so an alias and an edited copy of a tree share what they have in common.
using NodePtr = std::shared_ptr<const Node>;

struct Entry {
  NodePtr key;
  NodePtr value;
  Mark end;  ///< Where the value ends as written, even if it is an alias.
};

/// A YAML value as Kubernetes reads it: aliases and merge keys are resolved, and of two equal
/// keys the last has won. A default Node is null.
struct Node {
  enum class Shape : std::uint8_t { scalar, sequence, mapping };
  enum class Style : std::uint8_t { plain, single_quoted, double_quoted, literal, folded, flow };

  Shape shape = Shape::scalar;
  Style style = Style::plain;  ///< A collection is `flow`, or `plain` for block style.
  Mark begin;
  Mark end;
  std::string text;
  std::string tag;
  std::vector<NodePtr> items;
  std::vector<Entry> entries;

  [[nodiscard]] bool is_scalar() const { return shape == Shape::scalar; }
  [[nodiscard]] bool is_sequence() const { return shape == Shape::sequence; }
  [[nodiscard]] bool is_mapping() const { return shape == Shape::mapping; }
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_true() const;

  /// The text of a scalar; empty for null and for a collection.
  [[nodiscard]] std::string_view string() const;

  [[nodiscard]] const Entry* find(std::string_view key) const;

  /// The value under `key`, or null, so that look-ups chain: `root["spec"]["template"]`.
  [[nodiscard]] const Node& operator[](std::string_view key) const;
};

enum class ScalarType : std::uint8_t { null, boolean, number, string };

/// How Kubernetes, which follows YAML 1.1, types `text` when it is not quoted.
[[nodiscard]] ScalarType plain_type(std::string_view text);

[[nodiscard]] ScalarType type_of(const Node& scalar);

/// Whether two trees hold the same values in the same order, however they are written.
[[nodiscard]] bool same_values(const Node& a, const Node& b);

/// A text that two trees share exactly if they hold the same values, in any key order.
[[nodiscard]] std::string canonical(const Node& node);

/// Builders for the YAML that we generate.
namespace yaml {

using Fields = std::vector<std::pair<std::string, NodePtr>>;

/// A string, always quoted.
[[nodiscard]] NodePtr string(std::string_view text);
/// A string, quoted unless it is a simple word that no reader could take for another type.
[[nodiscard]] NodePtr word(std::string_view text);
[[nodiscard]] NodePtr boolean(bool value);
[[nodiscard]] NodePtr sequence(std::vector<NodePtr> items);
[[nodiscard]] NodePtr mapping(const Fields& fields);

}  // namespace yaml
}  // namespace hookfilter
