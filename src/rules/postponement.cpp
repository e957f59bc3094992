#include "rules/postponement.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hookfilter {
namespace {

/// For each identity, those that it uses, calls, waits for or needs.
std::vector<std::vector<Identity>> needs_by_identity(const Inventory& inventory) {
  std::vector<std::vector<Identity>> all(inventory.identities());
  for (Identity identity = 0; identity < all.size(); ++identity) {
    std::ranges::transform(inventory.leads_to[identity], std::back_inserter(all[identity]),
                           &Use::identity);
  }
  for (const Item& item : inventory.items) {
    const auto out = std::back_inserter(all[item.identity]);
    std::ranges::transform(item.calls, out,
                           [](const Call& call) { return call.service->identity; });
    std::ranges::transform(item.waits, out, [](const Wait& wait) { return wait.job->identity; });
    std::ranges::transform(item.backends, out, &Item::identity);
    std::ranges::copy(item.needs, out);
  }
  return all;
}

/// Marks all that `links` lead to from `open`, and calls `visit` with each new one and its source.
template <class Visit>
void spread(std::vector<Identity> open, const std::vector<std::vector<Identity>>& links,
            std::vector<bool>& marks, Visit visit) {
  for (const Identity identity : open) {
    marks[identity] = true;
  }
  while (!open.empty()) {
    const Identity from = open.back();
    open.pop_back();
    for (const Identity next : links[from]) {
      if (!marks[next]) {
        marks[next] = true;
        open.push_back(next);
        visit(next, from);
      }
    }
  }
}

}  // namespace

Postponement::Postponement(const Plan& plan, std::span<const Step* const> staying)
    : plan_(plan),
      index_(plan),
      needs_(needs_by_identity(*plan.inventory)),
      is_pinned_(needs_.size()) {
  std::vector<bool> awaits_task(plan.ids);
  for (const Edge& edge : plan.edges) {
    awaits_task[edge.then] = awaits_task[edge.then] || edge.gate == Gate::readiness;
  }
  std::vector<Identity> roots;
  std::ranges::transform(staying, std::back_inserter(roots),
                         [](const Step* step) { return step->item->identity; });
  for (const Step& step : plan.steps) {
    const bool stays = step.is_task() || step.is_fixed() || awaits_task[step.id] ||
                       std::ranges::any_of(step.item->waits, &Item::is_task, &Wait::job);
    if (step.phase < Phase::main || (step.phase == Phase::main && stays)) {
      roots.push_back(step.item->identity);
    }
  }
  spread(std::move(roots), needs_, is_pinned_, [](Identity, Identity) {});
}

bool Postponement::can_move(const Step& step) const {
  return step.phase == Phase::main && !is_pinned_[step.item->identity] &&
         !plan_.consumer.runs_helm_hooks();
}

void Postponement::add(const Step& step, const Step& first) {
  moving_.push_back(&step);
  last_first_ = std::max(last_first_, first.wave);
}

void Postponement::finish(Outcome& outcome) {
  if (moving_.empty()) {
    return;
  }
  Links users(needs_.size());
  for (Identity user = 0; user < needs_.size(); ++user) {
    for (const Identity needed : needs_[user]) {
      users[needed].push_back(user);
    }
  }
  std::vector<Identity> roots;
  roots.reserve(moving_.size());
  for (const Step* step : moving_) {
    roots.push_back(step->item->identity);
  }
  std::vector<bool> is_reached(needs_.size());
  spread(std::move(roots), users, is_reached, [&](Identity user, Identity needed) {
    const Step* step = index_.first(user);
    if (step == nullptr || !can_move(*step)) {
      return;
    }
    moving_.push_back(step);
    const Item* cause = plan_.inventory->item_of(needed);
    outcome.warn(*step->item,
                 fmt::format("depends on {}, which has moved to the post phase",
                             cause == nullptr ? "an object" : cause->object.label()),
                 "it moves too");
  });
  postpone(plan_, moving_, last_first_, outcome);
}

void postpone(const Plan& plan, std::span<const Step* const> steps, Wave after, Outcome& outcome) {
  const auto next = std::ranges::find_if(plan.steps, [&](const Step& step) {
    return step.phase == Phase::post && step.wave > after && step.placement != Placement::edges;
  });
  for (const Step* step : steps) {
    outcome.change(edits::Float{step->id});
    if (next != plan.steps.end()) {
      outcome.change(Edge{step->id, next->id, Until::ready, Strength::habit, Reason::helm_order});
    }
  }
}

}  // namespace hookfilter
