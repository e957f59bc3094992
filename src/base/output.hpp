#pragma once

#include <sys/types.h>

#include <csignal>
#include <span>
#include <string>
#include <string_view>

namespace hookfilter {

/// While it lives, a signal that would end the program waits, so temporary files get cleaned up.
class SignalsDeferred {
 public:
  SignalsDeferred();
  SignalsDeferred(const SignalsDeferred&) = delete;
  SignalsDeferred& operator=(const SignalsDeferred&) = delete;
  ~SignalsDeferred();

 private:
  sigset_t before_{};
};

/// Whether `path` is a device, a pipe, or the name of an open descriptor, such as /dev/stdout.
[[nodiscard]] bool is_stream(const std::string& path);

/// Creates `path` in the open `folder`, and waits until it is on the disk, so that a rename can put
/// it in place of another file. On failure it leaves no file, and the Error speaks of `name`.
void write_new_file(int folder, const std::string& path, std::string_view name,
                    std::span<const std::string_view> pieces, mode_t mode);

/// Writes to the path that a user gave for the output. Returns false if its reader has gone.
///
/// A file, or the one that `path` links to, is replaced in one step. It keeps its permissions, and
/// a new one gets `mode` less the umask. A stream is written to as it is.
bool write_output(const std::string& path, std::span<const std::string_view> pieces, mode_t mode);

}  // namespace hookfilter
