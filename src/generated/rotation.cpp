#include "generated/rotation.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"

namespace hookfilter {

Rotation parse_rotation(std::string_view text) {
  // `Secret/a|Secret/b` has two slashes too.
  static const RE2 keyed(R"((\(.*/.*\)|[^|/]*/(?:[^|/]|\([^/]*\))*)/([-.\w]+))");
  std::string objects(text);
  std::string key;
  RE2::FullMatch(text, keyed, &objects, &key);
  return {Pattern(objects), key};
}

std::set<const GeneratedValue*> rotated_values(std::span<const Rotation> rotations,
                                               std::span<const GeneratedObject> generated,
                                               const Inventory& inventory) {
  std::set<const GeneratedValue*> rotated;
  for (const auto& [objects, key] : rotations) {
    bool is_used = false;
    for (const Pattern::Match& match : objects.matches(inventory)) {
      const auto object =
          std::ranges::find(generated, inventory.index_of(match.item), &GeneratedObject::index);
      if (object == generated.end()) {
        continue;
      }
      for (const GeneratedValue& value : object->values) {
        if (key.empty() || key == value.key || key == value.path.back()) {
          rotated.insert(&value);
          is_used = true;
        }
      }
    }
    if (!is_used) {
      throw Error(fmt::format("--rotate {}{}{} matches no generated value; -v lists them",
                              objects.text(), key.empty() ? "" : "/", key));
    }
  }
  return rotated;
}

}  // namespace hookfilter
