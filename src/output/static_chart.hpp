#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/layout.hpp"

namespace hookfilter {

/// Adds a Helm chart that renders exactly `templates` and has `crds` in its crds/ to `files`.
/// `directory` may be empty. The chart's version follows its content, because Terraform upgrades a
/// local chart only when that changes. Throws an Error for an object that is too large for Helm.
void add_static_chart(std::vector<File>& files, const std::string& directory,
                      const std::string& name, std::span<const Output> templates,
                      std::span<const Output> crds, const LayoutRequest& request);

/// The manifests that a file of a layout stands for: what it renders, if it is a template of such a
/// chart, and else its content.
[[nodiscard]] std::string manifests_of(std::string_view path, std::string content);

}  // namespace hookfilter
