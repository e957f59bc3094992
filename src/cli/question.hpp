#pragma once

#include <span>
#include <string>

#include "base/file.hpp"
#include "cli/options.hpp"

namespace hookfilter {

/// The question before a delete. It is asked on the terminal, since stdin may carry the manifests.
class Question {
 public:
  /// Throws an Error if the command has to ask, and there is no terminal.
  explicit Question(const Options& options);

  [[nodiscard]] bool is_asked() const { return static_cast<bool>(terminal_); }

  /// Shows `lines`, and asks about `count` objects. Throws a Failure unless the answer is yes.
  void ask(std::span<const std::string> lines, std::size_t count,
           const Connection& connection) const;

 private:
  Descriptor terminal_;
};

}  // namespace hookfilter
