#include "plan/twins.hpp"

#include <fmt/format.h>

namespace hookfilter {
namespace {

void record(Plan& plan, const Item* kept, const Item* dropped) {
  plan.merges.push_back({kept, dropped});
  if (kept != dropped) {
    plan.omitted.push_back(
        {dropped, fmt::format("duplicate of line {}", kept->object.location.line)});
  }
}

void absorb(Plan& plan, Step& first, const Step& later, const Consumer& consumer) {
  if (first.item == later.item) {
    first.runs_twice = first.is_task() && consumer.repeats_tasks;
    if (first.is_task() && !first.runs_twice) {
      record(plan, first.item, later.item);
    }
    return;
  }
  const bool later_wins = !later.item->hook || (first.item->hook && first.phase() == later.phase());
  if (!later_wins) {
    record(plan, first.item, later.item);
    return;
  }
  record(plan, later.item, first.item);
  first.item = later.item;
  first.policy = later.policy;
  first.durable = later.durable;
  first.moved |= first.phase() != later.phase();
}

}  // namespace

void merge_twins(Plan& plan, const Consumer& consumer) {
  if (consumer.runs_helm_hooks) {
    return;  // Helm keeps hooks and ordinary objects apart by itself.
  }
  std::vector<bool> is_ordinary(plan.inventory->identities);
  for (const Step& step : plan.steps) {
    if (!step.item->hook) {
      is_ordinary[step.item->identity] = true;
    }
  }
  std::vector<Step*> first_of(plan.inventory->identities);
  for (Step& step : plan.steps) {
    const Identity identity = step.item->identity;
    Step*& first = first_of[identity];
    const bool across_phases =
        deploys(plan.event) && (consumer.refuses_twins || is_ordinary[identity]);
    if (first == nullptr || (first->phase() != step.phase() && !across_phases)) {
      first = &step;
    } else {
      absorb(plan, *first, step, consumer);
      step.item = nullptr;
    }
  }
  std::erase_if(plan.steps, [](const Step& step) { return step.item == nullptr; });
}

void defer(Plan& plan, Plan other, const Consumer& consumer) {
  std::vector<const Item*> holder(plan.inventory->identities);
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      holder[step.item->identity] = step.item;
    }
  }
  for (Step& step : other.steps) {
    const Item*& held = holder[step.item->identity];
    if (step.phase() == Phase::setup && step.item->hook && held != step.item) {
      step.place.phase = Phase::pre;  // A CRD that only the other event brings.
    }
    if (!step.in_hook_phase()) {
      continue;
    }
    if (consumer.refuses_twins && held != nullptr && held != step.item) {
      std::erase_if(plan.omitted, [&](const Omission& o) { return o.item == step.item; });
      record(plan, held, step.item);
      continue;
    }
    held = step.item;
    plan.deferred.push_back(std::move(step));
  }
}

}  // namespace hookfilter
