#include "plan/step.hpp"

#include <limits>

#include "model/keys.hpp"

namespace hookfilter {
namespace {

DeletePolicy written_policy(const Item& item) {
  return item.hook && !item.object.is_crd() ? item.hook->policy : DeletePolicy{};
}

Lifetime lifetime_of(const Item& item) {
  if (!item.hook) {
    return Lifetime::release;
  }
  if (item.given_role == Role::durable) {
    return Lifetime::forever;
  }
  if (item.was_filtered() && item.is_task() && item.object.annotation(keys::kOnce)) {
    return Lifetime::create_once;
  }
  // Deleting a Namespace or a CRD takes everything in it along, so no switch allows that.
  if (item.role == Role::durable && (item.object.is_setup() || item.was_filtered())) {
    return Lifetime::forever;
  }
  // A filtered hook no longer shows whether it is durable, so it is safest to keep it.
  if (item.was_filtered() && !item.is_task()) {
    return Lifetime::release;
  }
  return written_policy(item).on_success ? Lifetime::until_success : Lifetime::event;
}

std::int64_t weight_of(const Item& item, Phase phase) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (item.stored_wave) {
    return *item.stored_wave;
  }
  if (item.object.is_setup()) {
    return Limits::min();
  }
  if (item.hook) {
    return item.hook->weight;
  }
  return phase == Phase::pre ? Limits::min() : Limits::max();
}

}  // namespace

DeletePolicy Step::policy() const {
  DeletePolicy policy = written_policy(*item);
  // Support that a rule has spared must not go when a task fails either.
  if (policy.on_success && lifetime == Lifetime::event && !is_task()) {
    return {};
  }
  policy.on_success = lifetime == Lifetime::until_success;
  return policy;
}

Step step_for(const Item& item, Event event, Phase phase) {
  return {.item = &item,
          .event = event,
          .lifetime = lifetime_of(item),
          .placement = item.was_filtered() ? Placement::earlier_run : Placement::helm,
          .home = phase,
          .weight = weight_of(item, phase),
          .stored_wave = item.stored_wave,
          .phase = phase,
          .new_name = item.was_filtered() && item.is_task() ? item.object.name : ""};
}

}  // namespace hookfilter
