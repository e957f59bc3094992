#pragma once

#include <functional>

#include "cli/arguments.hpp"
#include "cli/remote.hpp"

namespace hookfilter {

/// Carries out `work`. If that fails, the Failure also says where the run stood, and how to resume
/// it. `plan` is that of the input, or nullptr for a command that takes none.
void run_resumably(const Invocation& invocation, const Options& options, const Plan* plan,
                   Remote& remote, const std::function<void()>& work);

}  // namespace hookfilter
