#pragma once

#include <vector>

#include "plan/index.hpp"

namespace hookfilter {

/// A webhook or an APIService that leads to workloads of its own chart. While those are not ready,
/// the API server refuses the objects that it matches.
struct Gateway {
  const Step* step = nullptr;
  std::vector<const Step*> backends;  ///< The Service, and then its workloads.
  std::vector<const Step*> matched;   ///< In the plan's order. It can match its own backends.
};

/// One for each webhook configuration or APIService and each of its Services, if it matches any
/// object of its chart that does not come before it. A webhook that may fail matches nothing.
[[nodiscard]] std::vector<Gateway> find_gateways(const Plan& plan, const StepIndex& index);

}  // namespace hookfilter
