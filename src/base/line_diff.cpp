#include "base/line_diff.hpp"

#include <algorithm>

namespace hookfilter {
namespace {

using Lines = std::span<const std::string_view>;
using Side = DiffLine::Side;

void append(Side side, Lines lines, std::vector<DiffLine>& result) {
  for (const std::string_view line : lines) {
    result.push_back({side, line});
  }
}

void append_middle(Lines before, Lines after, std::vector<DiffLine>& result) {
  constexpr std::size_t kLargestTable = 16'000'000;
  std::size_t i = 0;
  std::size_t j = 0;
  if (before.size() * after.size() <= kLargestTable) {
    // shared[a][b] is how many lines the rests from a and from b can share.
    std::vector shared(before.size() + 1, std::vector<std::uint16_t>(after.size() + 1));
    for (std::size_t a = before.size(); a-- > 0;) {
      for (std::size_t b = after.size(); b-- > 0;) {
        shared[a][b] = before[a] == after[b] ? static_cast<std::uint16_t>(shared[a + 1][b + 1] + 1)
                                             : std::max(shared[a + 1][b], shared[a][b + 1]);
      }
    }
    while (i < before.size() && j < after.size()) {
      if (before[i] == after[j]) {
        result.push_back({Side::both, before[i++]});
        ++j;
      } else if (shared[i + 1][j] >= shared[i][j + 1]) {
        result.push_back({Side::before, before[i++]});
      } else {
        result.push_back({Side::after, after[j++]});
      }
    }
  }
  append(Side::before, before.subspan(i), result);
  append(Side::after, after.subspan(j), result);
}

}  // namespace

std::vector<DiffLine> diff_lines(Lines before, Lines after) {
  const auto head =
      static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  std::vector<DiffLine> result;
  append(Side::both, before.first(head), result);
  before = before.subspan(head);
  after = after.subspan(head);
  const auto tail = static_cast<std::size_t>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
      before.rbegin());
  append_middle(before.first(before.size() - tail), after.first(after.size() - tail), result);
  append(Side::both, before.last(tail), result);
  return result;
}

}  // namespace hookfilter
