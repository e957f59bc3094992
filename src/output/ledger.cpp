#include "output/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kHeader =
    "# hookfilter split, format 1: the files that the next run may replace or remove";

}  // namespace

bool is_inner_path(std::string_view path) {
  return printable(path) == path &&
         std::ranges::none_of(split(path, '/'), [](std::string_view part) {
           return part.empty() || part.starts_with('.');
         });
}

Ledger parse_ledger(std::string_view text, std::string_view file_name) {
  if (!text.starts_with(kHeader.substr(0, kHeader.find(':') + 1))) {
    throw Error(
        fmt::format("{}:1: not a list that this version of hookfilter wrote; remove it along "
                    "with the files of that run",
                    file_name));
  }
  Ledger ledger;
  std::string owner;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);  // Git may have checked it out with CRLF.
    if (line.starts_with('[') && line.ends_with(']')) {
      owner = line.substr(1, line.size() - 2);
    } else if (!line.starts_with('#') && is_inner_path(line)) {
      ledger[owner].emplace(line);
    }
  }
  return ledger;
}

std::string ledger_text(const Ledger& ledger) {
  std::string text = fmt::format("{}\n", kHeader);
  for (const auto& [owner, paths] : ledger) {
    if (!owner.empty()) {
      text += fmt::format("[{}]\n", owner);
    }
    for (const std::string& path : paths) {
      text += path + "\n";
    }
  }
  return text;
}

}  // namespace hookfilter
