// For any tool that applies a stream: order, our own annotations, and no hooks.

#include "target/stamp.hpp"

namespace hookfilter {
namespace {

Consumer consumer(const TargetOptions& /*options*/) { return {}; }

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Output> outputs;
  outputs.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    outputs.push_back(Stamp(step).flatten(options).done());
  }
  return outputs;
}

}  // namespace

const Target kPlainTarget{.name = "plain", .consumer = consumer, .express = express};

}  // namespace hookfilter
