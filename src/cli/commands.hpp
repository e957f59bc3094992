#pragma once

#include "cli/request.hpp"

/// The commands that read manifests. Each returns its exit code, or throws.
namespace hookfilter::commands {

// offline.cpp
int filter(Request& request);
int plan(Request& request);
int lint(Request& request);

// split.cpp
int split(Request& request);

// run.cpp: apply, delete and test
int run(Request& request);

}  // namespace hookfilter::commands
