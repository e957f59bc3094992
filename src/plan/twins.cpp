#include "plan/twins.hpp"

#include <fmt/format.h>

#include "manifest/content.hpp"

namespace hookfilter {
namespace {

void record(Plan& plan, const Item* kept, const Item* dropped) {
  plan.merges.push_back({kept, dropped});
  if (kept != dropped) {
    plan.omitted.push_back(
        {dropped, fmt::format("duplicate of line {}", kept->object.location.line)});
  }
}

/// Whether Helm ends the event with the content of `later` in place of that of `first`.
bool supersedes(const Step& later, const Step& first) {
  const bool first_lasts =
      !first.item->hook || (first.item->role == Role::durable && !first.item->is_used);
  return first_lasts && first.phase < Phase::post && later.phase == Phase::post &&
         later.item->hook && !later.is_task() && later.lifetime != Lifetime::until_success &&
         !later.object().holds_data() && content_of(later.object()) != content_of(first.object());
}

/// Whether something might need the object of `step` before the post phase.
bool is_needed_early(const Step& step) {
  return step.phase != Phase::main || step.item->is_used || step.object().may_be_called() ||
         step.object().is("", "Service");
}

/// Makes `first` stand for `later` too.
void absorb(Plan& plan, Step& first, const Step& later) {
  if (first.item == later.item) {
    if (first.is_task()) {
      record(plan, first.item, later.item);
    }
    return;
  }
  if (supersedes(later, first)) {
    record(plan, later.item, first.item);
    const Lifetime lifetime = first.lifetime;  // An uninstall still deletes an ordinary object.
    if (is_needed_early(first)) {
      first.item = later.item;
      first.moved = true;
    } else {
      first = later;
    }
    first.lifetime = lifetime;
    return;
  }
  const bool later_wins = !later.item->hook || (first.item->hook && first.phase == later.phase);
  if (!later_wins) {
    record(plan, first.item, later.item);
    return;
  }
  record(plan, later.item, first.item);
  first.item = later.item;
  first.lifetime = first.lifetime == Lifetime::release ? first.lifetime : later.lifetime;
  first.moved |= first.phase != later.phase;
}

}  // namespace

void merge_twins(Plan& plan) {
  if (plan.target.picks_hooks()) {
    return;  // It keeps hooks and ordinary objects apart by itself.
  }
  std::vector<bool> is_ordinary(plan.inventory->identities());
  for (const Step& step : plan.steps) {
    if (!step.item->hook) {
      is_ordinary[step.item->identity] = true;
    }
  }
  std::vector<Step*> first_of(plan.inventory->identities());
  for (Step& step : plan.steps) {
    const Identity identity = step.item->identity;
    Step*& first = first_of[identity];
    const bool across_phases =
        deploys(plan.event) && (plan.target.delivery == Delivery::at_once || is_ordinary[identity]);
    if (first == nullptr || (first->phase != step.phase && !across_phases)) {
      first = &step;
    } else {
      absorb(plan, *first, step);
      step.item = nullptr;
    }
  }
  std::erase_if(plan.steps, [](const Step& step) { return step.item == nullptr; });
}

void defer(Plan& plan, Plan other) {
  std::vector<const Item*> holder(plan.inventory->identities());
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      holder[step.item->identity] = step.item;
    }
  }
  const auto earlier_omissions = std::ssize(plan.omitted);
  std::vector<bool> is_twin(plan.inventory->items.size());
  for (Step& step : other.steps) {
    const Item*& held = holder[step.item->identity];
    if (step.phase == Phase::setup && step.item->hook && held != step.item) {
      step.phase = Phase::pre;  // A CRD that only the other event brings.
    }
    if (!step.in_hook_phase()) {
      continue;
    }
    if (plan.target.delivery == Delivery::at_once && held != nullptr && held != step.item) {
      is_twin[plan.inventory->index_of(step.item)] = true;
      record(plan, held, step.item);
      continue;
    }
    held = step.item;
    plan.deferred.push_back(std::move(step));
  }
  // That it is a duplicate replaces the reason why the event left it out.
  const auto end = plan.omitted.begin() + earlier_omissions;
  plan.omitted.erase(std::remove_if(plan.omitted.begin(), end,
                                    [&](const Omission& omission) {
                                      return is_twin[plan.inventory->index_of(omission.item)];
                                    }),
                     end);
}

}  // namespace hookfilter
