#pragma once

#include <span>
#include <vector>

#include "cli/request.hpp"
#include "generated/previous.hpp"

// `--keep-generated`, for every command that has it.
namespace hookfilter {

/// Compares the input with its second render. Throws an Error.
[[nodiscard]] std::vector<GeneratedObject> find_generated(Request& request);

/// Gives the objects of `request` their previous values, and says what it has done. The inventory,
/// and `trial`, which is a plan for the input as it came, are then out of date.
void keep_generated(Request& request, const Plan& trial, const Previous& previous);

/// The same, from the files of the last output.
void keep_from_files(Request& request, const Plan& trial, std::span<const InputFile> files);

}  // namespace hookfilter
