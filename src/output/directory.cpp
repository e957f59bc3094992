#include "output/directory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <limits>
#include <thread>

#include "base/error.hpp"
#include "base/output.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

}  // namespace

Directory::Directory(std::string path) : path_(std::move(path)) { open(); }

void Directory::open() {
  root_ = Descriptor(::open(path_.c_str(), kFolderFlags));
  if (!root_ && errno != ENOENT) {
    throw_errno("open the directory", path_);
  }
  // Runs for several add-ons may well start together, and each is over in a moment.
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (root_ && ::flock(root_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(fmt::format("another run is writing to {}", path_));
    }
    std::this_thread::sleep_for(10ms);
  }
}

bool Directory::create() {
  if (root_) {
    return false;
  }
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error) {
    throw Error(fmt::format("cannot create {}: {}", path_, error.message()));
  }
  open();
  return !std::filesystem::is_empty(path_);
}

std::string Directory::name_of(const std::string& relative) const {
  return std::filesystem::path(path_) / relative;
}

std::pair<Descriptor, std::string> Directory::parent_of(const std::string& path,
                                                        bool create) const {
  const std::vector<std::string_view> parts = split(path, '/');
  Descriptor folder(::openat(root_.get(), ".", kFolderFlags));
  for (std::size_t i = 0; folder && i + 1 < parts.size(); ++i) {
    const std::string part(parts[i]);
    if (create && ::mkdirat(folder.get(), part.c_str(), ACCESSPERMS) != 0 && errno != EEXIST) {
      throw_errno("create a folder for", name_of(path));
    }
    folder = Descriptor(::openat(folder.get(), part.c_str(), kFolderFlags | O_NOFOLLOW));
  }
  return {std::move(folder), std::string(parts.back())};
}

Directory::Found Directory::look(const std::string& path) const {
  if (!root_) {
    return Found::nothing;
  }
  const auto [folder, name] = parent_of(path);
  struct stat status{};
  if (!folder || ::fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    return errno == ENOENT ? Found::nothing : Found::other;
  }
  return S_ISREG(status.st_mode) ? Found::file : Found::other;
}

bool Directory::is_private(const std::string& path) const {
  const auto [folder, name] = parent_of(path);
  struct stat status{};
  return ::fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::optional<std::string> Directory::read(const std::string& path) const {
  if (look(path) != Found::file) {
    return std::nullopt;
  }
  const auto [folder, name] = parent_of(path);
  const Descriptor file(::openat(folder.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  if (!file) {
    throw_errno("read", name_of(path));
  }
  return read_all(file.get(), name_of(path), std::numeric_limits<std::size_t>::max());
}

void Directory::make_folders_for(const std::string& path) {
  if (!parent_of(path, true).first) {
    throw_errno("create a folder for", name_of(path));
  }
}

void Directory::write(const std::string& path, std::string_view content, mode_t mode) {
  const auto [folder, name] = parent_of(path);
  write_new_file(folder.get(), name, "in " + path_, {&content, 1}, mode);
}

void Directory::rename(const std::string& from, const std::string& to) {
  const auto [old_folder, old_name] = parent_of(from);
  const auto [new_folder, new_name] = parent_of(to);
  if (::renameat(old_folder.get(), old_name.c_str(), new_folder.get(), new_name.c_str()) != 0) {
    throw_errno("write", name_of(to));
  }
}

void Directory::remove(const std::string& path) {
  const auto [folder, name] = parent_of(path);
  if (look(path) == Found::file && ::unlinkat(folder.get(), name.c_str(), 0) != 0) {
    throw_errno("remove", name_of(path));
  }
  remove_empty_folders_of(path);
}

void Directory::remove_empty_folders_of(std::string path) {
  while (contains(path, "/")) {
    path.resize(path.rfind('/'));
    const auto [folder, name] = parent_of(path);
    if (::unlinkat(folder.get(), name.c_str(), AT_REMOVEDIR) != 0 && errno != ENOENT) {
      return;
    }
  }
}

}  // namespace hookfilter
