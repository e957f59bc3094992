#include "layout/layout.hpp"

#include <array>

namespace hookfilter {

std::span<const Layout* const> layouts() {
  static constexpr std::array kLayouts{&kBundlesLayout, &kFluxLayout, &kCsoLayout, &kChartLayout};
  return kLayouts;
}

}  // namespace hookfilter
