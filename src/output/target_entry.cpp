#include "output/target_entry.hpp"

#include "base/error.hpp"

namespace hookfilter {

std::vector<Output> outputs_for(const TargetEntry& target, const Plan& plan,
                                const TargetOptions& options) {
  if (const auto refusal =
          target.refusal == nullptr ? std::nullopt : target.refusal(plan, options)) {
    throw Error(*refusal);
  }
  return target.express(plan, options);
}

}  // namespace hookfilter
