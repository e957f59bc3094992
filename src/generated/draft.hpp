#pragma once

#include <map>
#include <string>
#include <vector>

#include "generated/previous.hpp"
#include "generated/table.hpp"
#include "manifest/graft.hpp"

namespace hookfilter {

/// One generated value, what it was before, and what it will be.
struct Slot {
  const GeneratedValue* value = nullptr;
  TermId term = 0;
  std::string former;           ///< Decoded; empty if it had no value.
  NodePtr former_scalar;        ///< Set if the previous object has that in the same field.
  std::string former_spelling;  ///< Of that scalar, if it is from a file.
  bool is_checksum = false;     ///< It is there to restart Pods, and cannot be computed again.
  bool is_rotated = false;
  std::string text;  ///< What it comes out as.
  Fate fate = Fate::kept;
};

/// An object that has generated values, while those are being decided.
struct Draft {
  /// `before` may be nullptr.
  Draft(const GeneratedObject& object, const PreviousObject* before);

  /// What turns the rendered values into the texts of the slots.
  [[nodiscard]] std::vector<Graft> grafts() const;

  const GeneratedObject* generated;
  const PreviousObject* previous;
  std::vector<Slot> slots;
};

using Drafts = std::map<const Item*, Draft>;

}  // namespace hookfilter
