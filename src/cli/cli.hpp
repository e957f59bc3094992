#pragma once

#include <string>
#include <vector>

namespace hookfilter {

/// The whole program. `argv` starts with the name that it was called by. Returns
/// the exit code: 0 for success, 1 for findings or a failed run, 2 for bad usage or bad input.
[[nodiscard]] int run_cli(std::vector<std::string> argv);

}  // namespace hookfilter
