#pragma once

#include <optional>
#include <string>
#include <vector>

#include "generated/previous.hpp"
#include "manifest/graft.hpp"

namespace hookfilter {

/// What one generated value was before.
struct Memory {
  std::string text;                               ///< Decoded; empty if it had no value.
  std::vector<std::optional<std::string>> parts;  ///< For each blank.
  NodePtr scalar;        ///< Set if the previous object has `text` in the same field.
  std::string spelling;  ///< Of that scalar, if it is from a file.
};

/// `previous` may be nullptr.
[[nodiscard]] Memory memory_of(const GeneratedValue& value, const GeneratedObject& object,
                               const PreviousObject* previous);

/// What turns `value`, which is in `object`, into `text`.
[[nodiscard]] Graft graft_of(const GeneratedValue& value, const Object& object,
                             const Memory& memory, const std::string& text);

}  // namespace hookfilter
