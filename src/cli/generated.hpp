#pragma once

#include <functional>
#include <span>

#include "cli/request.hpp"
#include "generated/previous.hpp"

// Keeping generated values, for every command that can.
namespace hookfilter {

/// Adds what the last run has left of these objects.
using ReadPrevious = std::function<void(std::span<const GeneratedObject>, Previous&)>;

/// Gives the objects of `request` their previous values, and says what it has done. `trial` is a
/// plan for the input as it came. Returns whether that plan and the inventory are now out of date.
///
/// Throws a Failure if a value can be neither kept nor renewed without the user's word.
[[nodiscard]] bool keep_generated(Request& request, const Plan& trial, const ReadPrevious& read);

/// The same, from the files of the last output. It renders again only if that can matter.
[[nodiscard]] bool keep_from_files(Request& request, const Plan& trial,
                                   std::span<const InputFile> files);

}  // namespace hookfilter
