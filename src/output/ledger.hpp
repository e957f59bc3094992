#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace hookfilter {

constexpr std::string_view kLedgerName = ".hookfilter";

/// The files that earlier runs wrote in a directory, by the owner of their tree.
using Ledger = std::map<std::string, std::set<std::string>>;

/// Whether `path` is relative, stays inside its directory, and is none of our own bookkeeping.
[[nodiscard]] bool is_inner_path(std::string_view path);

/// Reads the text of a `.hookfilter` file. A line that is no inner path is ignored, so it is never
/// followed. Throws an Error if the text is not ours, or is of a later format.
[[nodiscard]] Ledger parse_ledger(std::string_view text, std::string_view file_name);

[[nodiscard]] std::string ledger_text(const Ledger& ledger);

}  // namespace hookfilter
