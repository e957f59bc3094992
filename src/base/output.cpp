#include "base/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <random>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

namespace fs = std::filesystem;

using Pieces = std::span<const std::string_view>;

constexpr const char* kOwnDescriptors = "/dev/fd";

/// The entry in some process's folder of descriptors that `path` is, or leads to through links.
std::optional<fs::path> descriptor_behind(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMostLinks && !error; ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (folder == kOwnDescriptors ||
        (folder.native().starts_with("/proc/") && folder.filename() == "fd")) {
      return folder / path.filename();
    }
    path = folder / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

}  // namespace

SignalsDeferred::SignalsDeferred() {
  sigset_t all;
  sigfillset(&all);  // It may be a macro.
  ::pthread_sigmask(SIG_BLOCK, &all, &before_);
}

SignalsDeferred::~SignalsDeferred() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

bool is_stream(const std::string& path) {
  struct stat status{};
  return descriptor_behind(path) ||
         (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

void write_new_file(int folder, const std::string& path, std::string_view name, Pieces pieces,
                    mode_t mode) {
  const Descriptor file(
      ::openat(folder, path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file) {
    throw_errno("write", name);
  }
  try {
    write_all(file.get(), name, pieces);
    if (::fsync(file.get()) != 0) {
      throw_errno("write", name);
    }
  } catch (...) {
    ::unlinkat(folder, path.c_str(), 0);
    throw;
  }
}

bool write_output(const std::string& path, Pieces pieces, mode_t mode) {
  const std::optional<fs::path> descriptor = descriptor_behind(path);
  if (std::error_code error;
      descriptor && descriptor->parent_path() == fs::canonical(kOwnDescriptors, error)) {
    // Opening it again would lose the position that it shares with the shell.
    return write_all(parse_integer<int>(descriptor->filename().native()).value_or(-1), path,
                     pieces);
  }
  if (is_stream(path)) {
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream) {
      throw_errno("write", path);
    }
    return write_all(stream.get(), path, pieces);
  }
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  const fs::path target = exists ? fs::canonical(path) : fs::absolute(path);
  const fs::path temporary =
      target.parent_path() / fmt::format(".hookfilter-{:08x}", std::random_device()());
  const SignalsDeferred deferred;
  // Nobody else may open it before it has the permissions of the old file.
  write_new_file(AT_FDCWD, temporary, path, pieces, exists ? S_IRUSR | S_IWUSR : mode);
  if ((exists && ::chmod(temporary.c_str(), old.st_mode & ACCESSPERMS) != 0) ||
      ::rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(temporary.c_str());
    errno = cause;
    throw_errno("write", path);
  }
  return true;
}

}  // namespace hookfilter
