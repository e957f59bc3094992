#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/node.hpp"
#include "plan/step.hpp"

namespace hookfilter {

/// A chart that a step applies, and the objects that have to be ready or complete before the next.
struct StepChart {
  std::string name;
  std::vector<const Step*> awaited;
};

/// The list of steps that cluster-stack-operator runs at one event.
class CsoStage {
 public:
  /// `ns` is where the operator puts every namespaced object.
  explicit CsoStage(std::string_view ns) : ns_(ns) {}

  void apply(const StepChart& chart);

  /// Whether some step waits for something.
  [[nodiscard]] bool waits() const { return waits_; }

  /// Throws an Error if there were too few steps to wait for everything.
  [[nodiscard]] std::vector<NodePtr> steps() const;

 private:
  std::string_view ns_;
  std::vector<NodePtr> steps_;
  /// The conditions that their own step had no room for. Each of the next steps starts with one.
  std::deque<NodePtr> overflow_;
  bool waits_ = false;
};

}  // namespace hookfilter
