#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hookfilter {

/// Owns a file descriptor. A negative one stands for a failed or closed open.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// Throws an Error of the form "cannot ACTION NAME: what errno says".
[[noreturn]] void throw_errno(std::string_view action, std::string_view name);

[[nodiscard]] Descriptor open_to_read(const std::string& path);

/// The size of a regular file; 0 for anything else.
[[nodiscard]] std::size_t size_of(int fd);

/// Waits for bytes, puts them at the start of `room`, and returns their number; 0 at the end.
[[nodiscard]] std::size_t read_some(int fd, std::string_view name, std::span<char> room);

/// Reads to the end. Returns nullopt if there are over `limit` bytes.
[[nodiscard]] std::optional<std::string> read_all(int fd, std::string_view name, std::size_t limit);

/// As read_all, for the file at `path`.
[[nodiscard]] std::optional<std::string> read_file(const std::string& path, std::size_t limit);

/// Writes all pieces in order. Returns false if the reader has gone; other errors throw.
bool write_all(int fd, std::string_view name, std::span<const std::string_view> pieces);

/// Lets a pipe hold more, where the system can. Its two ends then wake each other less often.
void widen_if_pipe(int fd);

/// The value of an environment variable, or "" if it is not set.
[[nodiscard]] std::string environment(const char* name);

}  // namespace hookfilter
