// The rule about objects that a webhook or an APIService of their own chart has to accept.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "plan/permissions.hpp"
#include "plan/under_argo.hpp"
#include "plan/words.hpp"
#include "rules/checks.hpp"
#include "rules/gateways.hpp"
#include "rules/moves.hpp"
#include "rules/postponement.hpp"

namespace hookfilter::checks {
namespace {

std::vector<const Step*> all_backends(std::span<const Gateway> gateways) {
  std::vector<const Step*> steps;
  for (const Gateway& gateway : gateways) {
    steps.insert(steps.end(), gateway.backends.begin(), gateway.backends.end());
  }
  return steps;
}

/// The charts in which a workload may write webhook configurations. It usually puts its certificate
/// there, and is not ready until it has.
std::set<std::string_view> charts_that_register(const Plan& plan) {
  std::vector<Permitted> writers;
  for (const char* verb : {"update", "patch"}) {
    for (const char* kind : {"validatingwebhookconfigurations", "mutatingwebhookconfigurations"}) {
      writers.emplace_back(*plan.inventory, verb, kAdmissionGroup, kind);
    }
    writers.emplace_back(*plan.inventory, verb, "apiregistration.k8s.io", "apiservices");
  }
  std::set<std::string_view> charts;
  for (const Step& step : plan.steps) {
    if (step.phase <= Phase::main && step.object().spec.is_workload() &&
        (step.phase == Phase::main || !step.is_task()) &&
        std::ranges::any_of(writers, [&](Permitted& writer) { return writer.has(*step.item); })) {
      charts.insert(plan.inventory->release_of(*step.item).chart);
    }
  }
  return charts;
}

class Admissions {
 public:
  Admissions(const Plan& plan, std::span<const Gateway> gateways)
      : plan_(plan),
        outcome_(plan),
        postponement_(plan, all_backends(gateways)),
        registering_(charts_that_register(plan)) {
    for (const Step& step : plan.steps) {
      for (const Container& container : step.object().spec.containers) {
        if (step.phase == Phase::post && step.is_task()) {
          for_each_name(container.command_line, [&](auto name) { last_naming_[name] = &step; });
        }
      }
    }
  }

  void order(const Gateway& gateway) {
    const Step& front = *gateway.step;
    // A task that names the configuration puts the certificate there.
    const Step* patcher = last_naming_[front.object().name];
    const Step& last = *std::ranges::max(
        {&front, gateway.backends.back(), patcher == nullptr ? &front : patcher}, {}, &Step::wave);
    std::vector<const Step*> following;
    for (const Step* step : gateway.matched) {
      if (follow(*step, gateway, last)) {
        following.push_back(step);
      }
    }
    // What cannot follow it, such as the backend's own Pods, is safe only ahead of it.
    const bool front_moves = postponement_.can_move(front) &&
                             gateway.backends.back()->wave == front.wave &&
                             !registering_.contains(plan_.inventory->release_of(*front.item).chart);
    if (front_moves) {
      fronts_.push_back(&front);
      if (following.empty()) {
        outcome_.warn(
            *front.item,
            fmt::format("refuses {} until {} is ready, which may need that",
                        gateway.matched.front()->label(), gateway.backends.back()->label()),
            "it now comes after both");
      }
    }
    const Reason why = front.object().is_api_service() ? Reason::defines : Reason::admits;
    for (const Step* step : following) {
      const bool moves = front_moves || step->wave <= front.wave;
      outcome_.change(
          Edge{front.id, step->id, moves ? Until::ready : Until::applied, Strength::seen, why});
    }
    for (const Step* backend : gateway.backends) {
      for (const Step* step : front_moves ? std::vector{&front} : following) {
        outcome_.change(
            Edge{backend->id, step->id, Until::applied, Strength::seen, Reason::admits});
      }
    }
  }

  Outcome take() {
    postpone(plan_, fronts_, 0, outcome_);
    postponement_.finish(outcome_);
    return std::move(outcome_);
  }

 private:
  /// Returns whether `step` comes, or now will come, after the gateway's backends.
  bool follow(const Step& step, const Gateway& gateway, const Step& last) {
    const Step& front = *gateway.step;
    const Step& backend = *gateway.backends.back();
    if (step.wave > std::max(front.wave, backend.wave) &&
        (step.wave > last.wave || step.phase != Phase::main)) {
      return true;
    }
    const std::string message =
        fmt::format("is refused by {} until {}, behind {}, is ready", front.label(),
                    backend.label(), gateway.backends.front()->label());
    if (postponement_.can_move(step) && !under_argo::runs_as_written(step, plan_.consumer)) {
      postponement_.add(step, last);
      if (reported_.insert(&step).second) {
        outcome_.warn(*step.item, message, "it now comes after both");
      }
      return true;
    }
    // The rest of its wave is there before the webhook, except that Helm sends custom kinds last. A
    // Pod that is refused is simply tried again.
    const bool is_refused =
        step.wave > front.wave || front.object().is_api_service() ||
        (plan_.consumer.runs_helm_hooks() && !built_in_group(step.object().kind));
    const bool is_retried =
        step.object().spec.is_workload() && step.wave >= backend.wave && &step != &backend;
    if (is_refused && !is_retried && plan_.may_install() && reported_.insert(&step).second) {
      outcome_.warn(*step.item, message);
    }
    return false;
  }

  const Plan& plan_;
  Outcome outcome_;
  Postponement postponement_;
  std::set<std::string_view> registering_;
  std::unordered_map<std::string_view, const Step*> last_naming_;  ///< Of the post tasks, by word.
  std::vector<const Step*> fronts_;
  std::set<const Step*> reported_;
};

}  // namespace

Outcome early_webhook(const Plan& plan) {
  if (!deploys(plan.event)) {
    return Outcome(plan);
  }
  const std::vector<Gateway> gateways = find_gateways(plan, StepIndex(plan));
  if (gateways.empty()) {
    return Outcome(plan);
  }
  Admissions admissions(plan, gateways);
  for (const Gateway& gateway : gateways) {
    admissions.order(gateway);
  }
  return admissions.take();
}

}  // namespace hookfilter::checks
