#pragma once

#include <span>
#include <string>

namespace hookfilter {

/// The script for `bash`, `zsh` or `fish`. Each one asks `hookfilter __complete`. Throws an Error.
[[nodiscard]] std::string completion_script(std::span<const std::string> operands);

/// What may stand for the last of `words`, in kubectl's protocol: a candidate a line, then `:4`,
/// or `:0` if a file's name would do as well.
[[nodiscard]] std::string completions(std::span<const std::string> words);

}  // namespace hookfilter
