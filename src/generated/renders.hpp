#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "generated/spellings.hpp"
#include "manifest/change.hpp"
#include "manifest/object.hpp"

// What differs between the renders of one chart is generated.
namespace hookfilter {

/// A scalar that is new at each render, or has parts that are.
struct GeneratedValue {
  Path path;
  std::string field;  ///< The path for people, such as `webhooks[check].clientConfig.caBundle`.
  std::string key;    ///< What `--rotate` calls it: its own key, or the name of its variable.
  NodePtr scalar;
  bool is_base64 = false;
  Samples texts;  ///< Decoded, if it is in base64.

  [[nodiscard]] const std::string& text() const { return texts.front(); }
  [[nodiscard]] bool is_name() const { return path == Path{"metadata", "name"}; }
};

/// An object of the first render that has generated values.
struct GeneratedObject {
  std::size_t index = 0;  ///< In that render.
  Object object;
  NodePtr root;
  std::vector<GeneratedValue> values;

  /// nullptr unless its name is generated.
  [[nodiscard]] const GeneratedValue* name() const;
};

/// Throws an Error, which calls it `name`, if one of `others` is no render of the same chart.
[[nodiscard]] std::vector<GeneratedObject> compare_renders(
    std::span<const Object> first, std::span<const std::vector<Object>> others,
    const std::string& name);

}  // namespace hookfilter
