#include "output/output.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "manifest/read.hpp"

namespace hookfilter {

std::vector<Text> render(std::span<const Output> outputs, unsigned threads) {
  return parallel_map(outputs.size(), threads, [&](std::size_t i) {
    const auto& [step, changes] = outputs[i];
    if (!step->drops_repeated_keys) {
      return edit(step->object(), changes);
    }
    const Object clean = with_text(step->object(), without_repeated_keys(step->object().text));
    return Text{edit(clean, changes).str()};
  });
}

bool holds_secrets(std::span<const Output> outputs) {
  return std::ranges::any_of(
      outputs, [](const Output& output) { return output.step->object().is_secret(); });
}

}  // namespace hookfilter
