#include "base/line_diff.hpp"

#include <dtl/dtl.hpp>

namespace hookfilter {

std::vector<DiffLine> diff_lines(std::span<const std::string_view> before,
                                 std::span<const std::string_view> after) {
  using Side = DiffLine::Side;
  dtl::Diff<std::string_view> diff({before.begin(), before.end()}, {after.begin(), after.end()});
  diff.compose();
  std::vector<DiffLine> lines;
  for (const auto& [text, edit] : diff.getSes().getSequence()) {
    lines.push_back({edit.type == dtl::SES_COMMON ? Side::both
                     : edit.type == dtl::SES_ADD  ? Side::after
                                                  : Side::before,
                     text});
  }
  return lines;
}

}  // namespace hookfilter
