#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "plan/step.hpp"

namespace hookfilter {

/// What has to be different for a run to get further the next time.
struct Remedy {
  std::vector<std::string> flags;
  const Step* obstacle = nullptr;  ///< A task whose object has to be deleted first.
  bool needs_new_input = false;
};

/// A run that did not get to its end.
class Stopped : public Failure {
 public:
  Stopped(const std::string& message, Remedy remedy)
      : Failure(message), remedy_(std::move(remedy)) {}

  [[nodiscard]] const Remedy& remedy() const { return remedy_; }

 private:
  Remedy remedy_;
};

}  // namespace hookfilter
