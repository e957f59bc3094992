#pragma once

#include <string>

#include "cli/options.hpp"
#include "manifest/read.hpp"

namespace hookfilter {

/// The settings of a config file, after those of the file that it `extends`. Its keys are the long
/// flags of any command, so that one file serves them all. Throws an Error that locates an unknown
/// key or a value of the wrong shape.
[[nodiscard]] Settings read_config(const std::string& path);

/// The settings in a KRM function's config: its `spec`, or a ConfigMap's `data`. There, `extends`
/// is relative to the working directory.
[[nodiscard]] Settings read_function_config(const FunctionInput& function);

/// "true" or "false" for any spelling of them that YAML has. Throws an Error that names `origin`.
[[nodiscard]] std::string switch_value(std::string_view text, std::string_view origin);

}  // namespace hookfilter
