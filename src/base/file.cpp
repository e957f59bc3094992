#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "base/buffer.hpp"
#include "base/error.hpp"

namespace hookfilter {
namespace {

// Whether to repeat a call that failed. A parent may hand us a non-blocking pipe, so wait for it.
bool can_retry(int fd, short event) {
  if (errno != EAGAIN) {
    return errno == EINTR;
  }
  pollfd ready{.fd = fd, .events = event, .revents = 0};
  return ::poll(&ready, 1, -1) >= 0 || errno == EINTR;
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) {
    ::close(fd_);
  }
}

void throw_errno(std::string_view action, std::string_view name) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", action, name, cause));
}

Descriptor open_to_read(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    throw_errno("read", path);
  }
  return file;
}

std::size_t size_of(int fd) {
  struct stat status{};
  const bool is_file = ::fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
  return is_file ? static_cast<std::size_t>(status.st_size) : 0;
}

std::size_t read_some(int fd, std::string_view name, std::span<char> room) {
  while (true) {
    if (const ssize_t got = ::read(fd, room.data(), room.size()); got >= 0) {
      return static_cast<std::size_t>(got);
    }
    if (!can_retry(fd, POLLIN)) {
      throw_errno("read", name);
    }
  }
}

std::optional<std::string> read_all(int fd, std::string_view name, std::size_t limit) {
  Buffer buffer(std::min(size_of(fd), limit));
  while (buffer.fill([&](std::span<char> room) { return read_some(fd, name, room); }) > 0) {
    if (buffer.pending().size() > limit) {
      return std::nullopt;
    }
  }
  return buffer.release();
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  return read_all(open_to_read(path).get(), path, limit);
}

bool write_all(int fd, std::string_view name, std::span<const std::string_view> pieces) {
  std::vector<iovec> vectors;
  vectors.reserve(pieces.size());
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) {
      vectors.push_back({.iov_base = const_cast<char*>(piece.data()), .iov_len = piece.size()});
    }
  }
  std::span rest(vectors);
  while (!rest.empty()) {
    const auto batch = static_cast<int>(std::min<std::size_t>(rest.size(), IOV_MAX));
    const ssize_t wrote = ::writev(fd, rest.data(), batch);
    if (wrote < 0) {
      if (errno == EPIPE) {
        return false;
      }
      if (!can_retry(fd, POLLOUT)) {
        throw_errno("write", name);
      }
      continue;
    }
    auto done = static_cast<std::size_t>(wrote);
    while (!rest.empty() && done >= rest.front().iov_len) {
      done -= rest.front().iov_len;
      rest = rest.subspan(1);
    }
    if (done > 0) {
      rest.front().iov_base = static_cast<char*>(rest.front().iov_base) + done;
      rest.front().iov_len -= done;
    }
  }
  return true;
}

void widen_if_pipe([[maybe_unused]] int fd) {
#ifdef F_SETPIPE_SZ
  ::fcntl(fd, F_SETPIPE_SZ, 256 << 10);
#endif
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace hookfilter
