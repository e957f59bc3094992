#include "output/output.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace hookfilter {

std::vector<Text> render(std::span<const Output> outputs, unsigned threads) {
  return parallel_map(outputs.size(), threads, [&](std::size_t i) {
    return edit(outputs[i].step->object(), outputs[i].changes);
  });
}

bool holds_secrets(std::span<const Output> outputs) {
  return std::ranges::any_of(
      outputs, [](const Output& output) { return output.step->object().is_secret(); });
}

}  // namespace hookfilter
