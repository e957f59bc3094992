#pragma once

#include <cstdint>
#include <span>

#include "cli/request.hpp"

// What `-o` and `split` must not do to the files that they replace.
namespace hookfilter {

/// Which objects of the input an output holds.
enum class Coverage : std::uint8_t { planned, all_but_dropped };

/// Whether the output is to be encrypted, or the last one has a Secret. Either makes it likely that
/// the chart has to be rendered twice.
[[nodiscard]] bool may_hold_secrets(const Options& options);

/// Throws a Failure if the output of `plan` would replace an encrypted file among `files`, or a
/// Secret's value on which `--secrets` has not decided.
///
/// Returns whether it has given the objects of `request` some stored values. The inventory and
/// `plan` are then out of date.
[[nodiscard]] bool guard_last_output(Request& request, const Plan& plan, Coverage coverage,
                                     std::span<const InputFile> files);

}  // namespace hookfilter
