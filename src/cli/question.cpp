#include "cli/question.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hookfilter {

Question::Question(const Options& options) {
  if (options.verb != Verb::remove || options.yes || options.dry_run) {
    return;
  }
  terminal_ = Descriptor(::open("/dev/tty", O_RDWR | O_CLOEXEC));
  if (!terminal_) {
    throw Error("delete needs --yes when there is no terminal to ask on");
  }
}

void Question::ask(std::span<const std::string> lines, std::size_t count,
                   const Connection& connection) const {
  std::string text;
  for (const std::string& line : lines) {
    text += printable(line) + "\n";
  }
  text += printable(
      fmt::format("Run the delete hooks and delete {} in context {}, namespace {}? [y/N] ",
                  count_of(count, "object"), connection.context, connection.ns));
  write_all(terminal_.get(), "to the terminal", std::array{std::string_view(text)});
  std::array<char, 256> line{};
  const ssize_t size = std::max<ssize_t>(::read(terminal_.get(), line.data(), line.size()), 0);
  const std::string answer = lower(trim({line.data(), static_cast<std::size_t>(size)}));
  if (answer != "y" && answer != "yes") {
    throw Failure("not confirmed, so nothing was deleted");
  }
}

}  // namespace hookfilter
