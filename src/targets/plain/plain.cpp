// For any tool that applies a stream: order, our own annotations, and no hooks.

#include "targets/plain/plain.hpp"

#include "output/stamp.hpp"

namespace hookfilter::plain {

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Output> outputs;
  outputs.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    outputs.push_back(Stamp(step).flatten(options).done());
  }
  return outputs;
}

TargetEntry entry() {
  return {.name = "plain",
          .is_generic = true,
          .describe = [](const TargetOptions& /*options*/) { return Target{}; },
          .express = express};
}

}  // namespace hookfilter::plain
