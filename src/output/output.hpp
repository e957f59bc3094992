#pragma once

#include <span>
#include <vector>

#include "manifest/edit.hpp"
#include "plan/step.hpp"

namespace hookfilter {

/// One document to write: a step's object, and what changes in its text.
struct Output {
  const Step* step = nullptr;
  Changes changes;
};

/// The text of each output. The results point into the objects.
[[nodiscard]] std::vector<Text> render(std::span<const Output> outputs, unsigned threads);

/// Whether a file with these outputs must be private.
[[nodiscard]] bool holds_secrets(std::span<const Output> outputs);

}  // namespace hookfilter
