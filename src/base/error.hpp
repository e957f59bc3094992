#pragma once

#include <stdexcept>

namespace hookfilter {

/// Bad usage, bad input, or a file that cannot be read or written. Exit code 2.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request was sound, but carrying it out failed or needs the user's decision. Exit code 1.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hookfilter
