#include "target/target.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"

namespace hookfilter {

std::span<const Target* const> targets() {
  static constexpr std::array kTargets{&kPlainTarget, &kArgocdTarget, &kKappTarget, &kHelmTarget};
  return kTargets;
}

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
