// For any tool that applies a stream: order, our own annotations, and no hooks.

#include "consumer/forms.hpp"
#include "consumer/stamp.hpp"

namespace hookfilter {

std::vector<Output> forms::plain(const Plan& plan, const ConsumerOptions& options) {
  std::vector<Output> outputs;
  outputs.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    outputs.push_back(Stamp(step).flatten(options).done());
  }
  return outputs;
}

}  // namespace hookfilter
