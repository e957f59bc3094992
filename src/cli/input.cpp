#include "cli/input.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

namespace fs = std::filesystem;

/// A kustomization is no object, and `split --per-object` writes one in each directory.
bool holds_manifests(const fs::path& path) {
  const fs::path extension = path.extension();
  return (extension == ".yaml" || extension == ".yml" || extension == ".json") &&
         path.stem() != "kustomization";
}

std::vector<std::string> files_of(const std::string& operand) {
  std::error_code error;
  if (operand == "-" || !fs::is_directory(operand, error)) {
    return {operand};
  }
  std::vector<std::string> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(operand)) {
      if (holds_manifests(entry.path()) && !entry.is_directory()) {
        files.push_back(entry.path());
      }
    }
  } catch (const fs::filesystem_error& failure) {
    throw Error(fmt::format("cannot read {}: {}", operand, failure.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

/// `room` is how many more bytes the whole input may have.
void read_input(int fd, const std::string& name, std::size_t& room, const TakePiece& take) {
  const std::size_t size = size_of(fd);
  if (size > room) {
    refuse_size(name);
  }
  widen_if_pipe(fd);
  const auto read = [&](std::span<char> space) {
    const std::size_t got = read_some(fd, name, space);
    if (got > room) {
      refuse_size(name);
    }
    room -= got;
    return got;
  };
  cut(InputStream{name, size, read}, take);
}

}  // namespace

std::string read_inputs(std::span<const std::string> operands, const TakePiece& take) {
  const std::string standard_input = "-";
  std::vector<std::string> names;
  std::size_t room = kMaxInput;
  for (const std::string& operand : operands.empty() ? std::span(&standard_input, 1) : operands) {
    for (const std::string& path : files_of(operand)) {
      if (path == standard_input) {
        read_input(STDIN_FILENO, names.emplace_back(kStdinName), room, take);
      } else {
        read_input(open_to_read(path).get(), names.emplace_back(path), room, take);
      }
    }
  }
  return names.size() == 1 ? names.front() : join(operands, ", ");
}

void refuse_size(std::string_view name) {
  throw Error(fmt::format("{}: the input is larger than the limit of 512 MiB", name));
}

std::string read_whole(const std::string& path) {
  auto bytes =
      path == "-" ? read_all(STDIN_FILENO, kStdinName, kMaxInput) : read_file(path, kMaxInput);
  if (!bytes) {
    refuse_size(path);
  }
  return *std::move(bytes);
}

bool is_chart_directory(const std::string& path) {
  std::error_code error;
  return !path.empty() && fs::is_regular_file(fs::path(path) / "Chart.yaml", error);
}

}  // namespace hookfilter
