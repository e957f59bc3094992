#pragma once

#include <span>
#include <string>

#include "manifest/read.hpp"

namespace hookfilter {

constexpr std::size_t kMaxInput = std::size_t{512} << 20U;

/// Throws the Error for an input that is larger.
[[noreturn]] void refuse_size(std::string_view name);

/// Gives `take` the documents of the files, directories and `-` of a command line, or of stdin if
/// there are none, and returns what to call that input. A directory gives its .yaml, .yml and .json
/// files at any depth, sorted by path. Throws an Error.
std::string read_inputs(std::span<const std::string> operands, const TakePiece& take);

/// The bytes of a file, or of stdin for `-`. Throws an Error.
[[nodiscard]] std::string read_whole(const std::string& path);

/// Whether `path` is a directory with a Chart.yaml.
[[nodiscard]] bool is_chart_directory(const std::string& path);

}  // namespace hookfilter
