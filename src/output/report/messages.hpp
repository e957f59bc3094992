#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/finding.hpp"

namespace hookfilter {

/// Findings that say the same of different objects. It is never empty.
using Alike = std::vector<const Finding*>;

/// What findings have to share to be alike.
[[nodiscard]] std::string gist_of(const Finding& finding);

/// In the order of their first appearance.
[[nodiscard]] std::vector<Alike> group_alike(std::span<const Finding* const> findings);
[[nodiscard]] std::vector<Alike> group_alike(std::span<const Finding> findings);

/// "repaired", or else the finding's severity.
[[nodiscard]] std::string_view status_of(const Finding& finding);

/// "Job/x would wait forever. It needs ...": the fault and its evidence, for programs.
[[nodiscard]] std::string paragraph(const Finding& finding);

/// The ways out, with the names of the objects filled in.
[[nodiscard]] std::vector<std::string> fixes_for(std::span<const Finding* const> alike);

/// "Job/x (one of 3 objects) would wait forever [rule]".
[[nodiscard]] std::string first_line_of(const Alike& alike);

/// What follows the first line and the place: the evidence, the other objects, and the repair under
/// the heading `repaired`. Unless `verbose`, it names only the first few objects.
[[nodiscard]] std::vector<std::string> reasons_for(const Alike& alike, std::string_view repaired,
                                                   bool verbose);

/// All lines of a message: what is wrong, where and why, and what to type.
[[nodiscard]] std::vector<std::string> message_of(const Alike& alike, bool verbose);

/// One short line for each rule that has repaired something other than a note.
[[nodiscard]] std::vector<std::string> repair_lines(std::span<const Finding> findings);

}  // namespace hookfilter
