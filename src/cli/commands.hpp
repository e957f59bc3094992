#pragma once

#include "cli/request.hpp"

/// The commands. Each returns its exit code, or throws.
namespace hookfilter::commands {

// offline.cpp
int filter(Request& request);
int plan(Request& request);

// lint.cpp
int lint(Request& request);

// split.cpp
int split(Request& request);

// run.cpp: apply, delete and test
int run(Request& request);

// diff.cpp
int diff(Request& request);

// releases.cpp: these two read no manifests
int delete_release(const Invocation& invocation, Options options, Log& log);
int list(const Invocation& invocation, Options options, Log& log);

}  // namespace hookfilter::commands
