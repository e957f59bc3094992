#include "base/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>

#include "base/file.hpp"
#include "base/native.hpp"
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

mode_t current_umask() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return mask;
}

/// The new content of a file.
struct Replacement {
  std::string name;  ///< As the user gave it.
  fs::path target;
  Pieces pieces;
  mode_t mode = 0;

  void write_to(const Descriptor& file) const {
    write_all(file.get(), name, pieces);
    if (::fchmod(file.get(), mode) != 0 || ::fsync(file.get()) != 0) {
      throw_errno("write", name);
    }
  }

  void move_in(const std::string& temporary) const {
    if (::rename(temporary.c_str(), target.c_str()) != 0) {
      const int cause = errno;
      ::unlink(temporary.c_str());
      errno = cause;
      throw_errno("write", name);
    }
  }
};

/// Writes a file that has no name until it is whole, so that not even SIGKILL leaves part of it.
/// Returns false, having changed nothing, where the file system has no such files.
bool replace_through_unnamed_file(const Replacement& replacement) {
  const fs::path folder = replacement.target.parent_path();
  const Descriptor file(native::open_unnamed_file(folder.c_str()));
  if (!file) {
    return false;
  }
  replacement.write_to(file);
  const std::string handle = fmt::format("/proc/self/fd/{}", file.get());
  const auto give_name = [&](const std::string& path) {
    return ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (give_name(replacement.target)) {
    return true;
  }
  // A link cannot replace a file, but a rename can.
  const SignalsDeferred deferred;
  const std::string temporary = folder / fmt::format(".hookfilter-{}", ::getpid());
  if (!give_name(temporary)) {
    return false;
  }
  replacement.move_in(temporary);
  return true;
}

void replace_through_named_file(const Replacement& replacement) {
  const SignalsDeferred deferred;
  std::string temporary = replacement.target.parent_path() / ".hookfilter-XXXXXX";
  const Descriptor file(::mkstemp(temporary.data()));
  if (!file) {
    throw_errno("write", replacement.name);
  }
  try {
    replacement.write_to(file);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
  replacement.move_in(temporary);
}

}  // namespace

SignalsDeferred::SignalsDeferred() {
  sigset_t all;
  sigfillset(&all);  // It may be a macro.
  ::pthread_sigmask(SIG_BLOCK, &all, &before_);
}

SignalsDeferred::~SignalsDeferred() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

bool is_stream(const std::string& path) {
  struct stat status {};
  return descriptor_behind(path) ||
         (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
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
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  const Replacement replacement{path, exists ? fs::canonical(path) : fs::absolute(path), pieces,
                                exists ? old.st_mode & ACCESSPERMS : mode & ~current_umask()};
  if (!replace_through_unnamed_file(replacement)) {
    replace_through_named_file(replacement);
  }
  return true;
}

}  // namespace hookfilter
