#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/layout.hpp"

namespace hookfilter {

/// `text` as lower-case letters, digits and inner dashes, at most `limit` of them. It may be empty.
[[nodiscard]] std::string slug(std::string_view text, std::size_t limit);

/// `text` as a label's value; hashed if it has to change.
[[nodiscard]] std::string label_value(const std::string& text);

/// The name of the file for the object of `step`, without its extension.
[[nodiscard]] std::string file_stem(const Step& step, const LayoutRequest& request);

/// The files that the last run wrote in the directory for a Tree of this owner.
[[nodiscard]] std::vector<std::string> written_paths(const LayoutRequest& request,
                                                     const std::string& owner);

/// One file that holds all of `outputs`.
[[nodiscard]] File stream_file(std::string path, std::span<const Output> outputs, unsigned threads);

/// One file in `directory` for each of `outputs`, in their order. A name depends on no other
/// object, and is safe and distinct even where file names ignore case.
[[nodiscard]] std::vector<File> object_files(const std::string& directory,
                                             std::span<const Output> outputs,
                                             const LayoutRequest& request);

/// A kustomization in `directory` that lists `resources`, which are below it.
[[nodiscard]] File kustomization_file(const std::string& directory, std::span<const File> resources,
                                      std::string_view name = "kustomization.yaml");

/// "Kind/name" of each object of the input, whether or not the plan takes it.
[[nodiscard]] std::set<std::string> rendered_labels(const LayoutRequest& request);

}  // namespace hookfilter
