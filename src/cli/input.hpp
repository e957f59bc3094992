#pragma once

#include <span>
#include <string>

#include "manifest/read.hpp"

namespace hookfilter {

/// Gives `take` the documents of the files, directories and `-` of a command line, or of stdin if
/// there are none, and returns what to call that input. A directory gives its .yaml, .yml and .json
/// files at any depth, sorted by path. Throws an Error.
std::string read_inputs(std::span<const std::string> operands, const TakePiece& take);

/// What `helm template` prints for `arguments`, CRDs included. Throws an Error if Helm fails.
[[nodiscard]] InputFile render_chart(std::span<const std::string> arguments, bool is_upgrade,
                                     const std::string& ns);

}  // namespace hookfilter
