#pragma once

#include "cli/job.hpp"

/// The commands that read manifests. Each returns its exit code, or throws.
namespace hookfilter::commands {

// offline.cpp
int filter(Job& job);
int plan(Job& job);
int lint(Job& job);

// split.cpp
int split(Job& job);

// run.cpp: apply, delete and test
int run(Job& job);

}  // namespace hookfilter::commands
