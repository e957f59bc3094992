#include "plan/verify.hpp"

#include <limits>
#include <map>

namespace hookfilter {
namespace {

constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

using Links = std::vector<std::vector<const Requirement*>>;

/// Whether the user is in trouble without it. A group of callees is asked about by its task alone.
bool is_binding(const Requirement& one, std::size_t steps) {
  return !one.is_met_already && one.reason != Reason::binds &&
         (one.strength > Strength::habit || (one.reason == Reason::may_call && one.user >= steps));
}

struct Blocker {
  std::size_t moment = 0;
  const Requirement* requirement = nullptr;
};

/// Each vertex has two moments: `2v` is applied, and `2v + 1` is ready. Returns those that can
/// never come, each with another such moment that it waits for.
std::map<std::size_t, Blocker> blocked_moments(const Requirements& requirements) {
  const auto is_sure = [&](const Requirement& one) {
    return is_binding(one, requirements.steps) && one.strength >= Strength::seen &&
           one.reason != Reason::answers;
  };
  const std::size_t moments = 2 * requirements.vertices;
  std::vector<std::pair<std::size_t, Blocker>> waits;  // A moment, and what waits for it.
  std::vector<std::size_t> pending(moments);
  for (const Requirement& one : requirements.all) {
    if (is_sure(one)) {
      const std::size_t moment = 2 * one.user + (one.gate == Gate::finish ? 1 : 0);
      waits.push_back({2 * one.needed + (one.until == Until::ready ? 1 : 0), {moment, &one}});
    }
  }
  for (std::size_t i = waits.size(); i-- > 0;) {
    if (const std::size_t moment = waits[i].first; moment % 2 == 1) {
      waits.push_back({moment - 1, {moment}});  // What is ready has been applied.
    }
  }
  const auto awaited = &std::pair<std::size_t, Blocker>::first;
  std::ranges::stable_sort(waits, {}, awaited);
  for (const auto& [moment, wait] : waits) {
    ++pending[wait.moment];
  }
  // Let everything happen that can. Each moment that is left waits for another that is left.
  std::vector<std::size_t> open;
  for (std::size_t moment = 0; moment < moments; ++moment) {
    if (pending[moment] == 0) {
      open.push_back(moment);
    }
  }
  while (!open.empty()) {
    const std::size_t moment = open.back();
    open.pop_back();
    for (const auto& [same, wait] : std::ranges::equal_range(waits, moment, {}, awaited)) {
      if (--pending[wait.moment] == 0) {
        open.push_back(wait.moment);
      }
    }
  }
  std::map<std::size_t, Blocker> next;
  for (const auto& [moment, wait] : waits) {
    if (pending[moment] > 0) {
      next.try_emplace(wait.moment, Blocker{moment, wait.requirement});
    }
  }
  return next;
}

std::vector<Unmet> find_circles(const Requirements& requirements) {
  const std::map<std::size_t, Blocker> next = blocked_moments(requirements);
  std::vector<Unmet> circles;
  std::map<std::size_t, std::size_t> reached_from;
  for (const auto& entry : next) {
    std::size_t moment = entry.first;
    while (reached_from.try_emplace(moment, entry.first).second) {
      moment = next.at(moment).moment;
    }
    if (reached_from.at(moment) != entry.first) {
      continue;
    }
    std::vector<const Requirement*> links;
    for (std::size_t at = moment; at != moment || links.empty(); at = next.at(at).moment) {
      if (const Requirement* link = next.at(at).requirement;
          link != nullptr && link->user < requirements.steps) {
        links.push_back(link);
      }
    }
    std::ranges::rotate(links, std::ranges::min_element(links, {}, [](const Requirement* link) {
                          const Object& user = link->source->user.item->object;
                          return std::tuple(link->strength, link->reason != Reason::waits,
                                            std::string_view(user.kind),
                                            std::string_view(user.name));
                        }));
    Unmet& circle = circles.emplace_back(Unmet{Unmet::Fault::circle, {}, links.front()});
    std::ranges::transform(links, std::back_inserter(circle.steps), &Requirement::user);
  }
  return circles;
}

class Player {
 public:
  Player(const Plan& plan, const Requirements& requirements)
      : plan_(plan),
        requirements_(requirements),
        steps_(steps_by_id(plan)),
        timings_(plan.target.play(plan)),
        users_(requirements.vertices),
        latest_(requirements.vertices),
        verdict_{.is_stuck = std::vector<bool>(requirements.vertices)} {
    for (const Requirement& one : requirements.all) {
      if (is_binding(one, requirements.steps)) {
        users_[one.needed].push_back(&one);
      }
    }
  }

  Verdict play() && {
    verdict_.unmet = find_circles(requirements_);
    std::vector<bool> is_in_circle(requirements_.vertices);
    for (const Unmet& circle : verdict_.unmet) {
      std::ranges::for_each(circle.steps, [&](StepId step) { is_in_circle[step] = true; });
    }
    find_latest_needs();
    find_first_webhooks();
    for (const Requirement& one : requirements_.all) {
      if (is_step(one.user) && !is_in_circle[one.user] && !one.is_met_already) {
        check(one);
        check_masking(one);
      }
    }
    check_claims();
    std::ranges::stable_sort(verdict_.unmet, {}, [&](const Unmet& unmet) {
      const Step& user = *steps_[unmet.steps.front()];
      return std::tie(timings_[user.id].applied, user.item->kind_rank, user.object().name);
    });
    spread_stuck();
    std::ranges::move(verify_tasks(plan_, requirements_, timings_),
                      std::back_inserter(verdict_.unmet));
    return std::move(verdict_);
  }

 private:
  /// The last step to be applied among a vertex and all that it needs, and the way there.
  struct Latest {
    StepId step = kNone;
    Vertex next = kNone;
  };

  [[nodiscard]] bool is_step(Vertex vertex) const { return vertex < requirements_.steps; }

  /// A step that is waited for at once is checked by itself, and need not be for its users too.
  [[nodiscard]] bool answers_for_itself(Vertex vertex) const {
    return is_step(vertex) && timings_[vertex].awaited == timings_[vertex].applied;
  }

  void find_latest_needs() {
    // Of one stage, a message had best name a workload. Names decide the rest.
    std::vector<std::tuple<std::size_t, bool, std::size_t, std::string_view, StepId>> order;
    for (const Step& step : plan_.steps) {
      if (is_step(step.id) && !users_[step.id].empty()) {
        order.emplace_back(kNone - timings_[step.id].applied, !step.object().is_user(),
                           step.item->kind_rank, step.object().name, step.id);
      }
    }
    std::ranges::sort(order);
    for (const auto& entry : order) {
      const StepId source = std::get<4>(entry);
      const bool is_own = latest_[source].step == kNone ||
                          timings_[latest_[source].step].applied == timings_[source].applied;
      std::vector<const Requirement*> open = users_[source];
      latest_[source] = is_own ? Latest{source} : latest_[source];
      while (!open.empty()) {
        const Requirement& one = *open.back();
        open.pop_back();
        if (one.gate == Gate::finish && latest_[one.user].step == kNone &&
            !answers_for_itself(one.user) &&
            (one.needed == source || !is_step(one.needed) || one.until == Until::ready)) {
          latest_[one.user] = {source, one.needed};
          open.insert(open.end(), users_[one.user].begin(), users_[one.user].end());
        }
      }
    }
  }

  void find_first_webhooks() {
    for (const Requirement& one : requirements_.all) {
      if (one.reason == Reason::admits && !is_step(one.user)) {
        std::size_t& first = first_webhooks_.try_emplace(one.user, kNone).first->second;
        first = std::min(first, timings_[one.needed].applied);
      }
    }
  }

  [[nodiscard]] bool is_late(const Requirement& one, StepId culprit) const {
    const Timing& user = timings_[one.user];
    const Timing& needed = timings_[culprit];
    if (one.reason == Reason::defines && user.needs_kind_at_start) {
      return true;
    }
    if (one.reason == Reason::admits && user.applied < first_webhooks_.at(one.needed)) {
      return false;
    }
    if (one.gate == Gate::finish) {
      return user.awaited && needed.applied > *user.awaited;
    }
    return one.until == Until::ready ? needed.applied >= user.applied
                                     : std::pair(needed.applied, needed.position) >
                                           std::pair(user.applied, user.position);
  }

  /// A webhook is sent last of the built-in kinds of its stage, and a refused Pod is tried again.
  [[nodiscard]] bool is_minor(const Requirement& one, StepId culprit) const {
    if (one.reason != Reason::admits) {
      return one.reason == Reason::answers;
    }
    const Object& user = steps_[one.user]->object();
    const std::size_t stage = timings_[one.user].applied;
    return one.source->is_mild ||
           (stage == first_webhooks_.at(one.needed) && !user.is_custom_resource()) ||
           (user.spec.is_workload() && culprit != one.user && timings_[culprit].applied <= stage);
  }

  void check(const Requirement& one) {
    const bool counts = one.strength != Strength::habit || one.reason == Reason::may_call;
    const bool is_direct =
        is_step(one.needed) && (one.until == Until::applied || users_[one.needed].empty());
    StepId culprit = is_direct ? one.needed : latest_[one.needed].step;
    if (!counts || one.reason == Reason::binds || culprit == kNone || !is_late(one, culprit)) {
      return;
    }
    // The chain ends at the first step that is late itself.
    constexpr std::size_t kLongestChain = 8;
    Unmet unmet{.steps = {one.user}, .requirement = &one, .is_minor = is_minor(one, culprit)};
    for (Vertex at = one.needed; at != culprit && unmet.steps.size() < kLongestChain;
         at = latest_[at].next) {
      if (at == kNone) {
        break;
      }
      if (is_step(at) && one.reason == Reason::uses && is_late(one, at)) {
        culprit = at;
        break;
      }
      if (is_step(at)) {
        unmet.steps.push_back(at);
      }
    }
    unmet.steps.push_back(culprit);
    verdict_.unmet.push_back(std::move(unmet));
  }

  void check_masking(const Requirement& one) {
    if (plan_.target.reports_failure_late && deploys(plan_.event) && one.reason == Reason::waits &&
        one.strength > Strength::habit && steps_[one.needed]->is_task() &&
        !steps_[one.user]->is_task() &&
        timings_[one.user].awaited == timings_[one.needed].applied) {
      verdict_.unmet.push_back({Unmet::Fault::masked, {one.user, one.needed}, &one, {}, true});
    }
  }

  /// A claim may not bind before the first Pod that mounts it is there.
  void check_claims() {
    std::map<StepId, const Requirement*> first_mounts;
    for (const Requirement& one : requirements_.all) {
      if (one.reason == Reason::binds) {
        const Requirement*& first = first_mounts.try_emplace(one.user, &one).first->second;
        first = timings_[one.needed].applied < timings_[first->needed].applied ? &one : first;
      }
    }
    for (const auto& [id, mount] : first_mounts) {
      const Step& claim = *steps_[id];
      const Step& user = *steps_[mount->needed];
      const bool is_awaited =
          plan_.target.waits_for_workloads && deploys(plan_.event) &&
          (claim.item->hook ? !plan_.target.picks_hooks() : user.phase == Phase::post);
      if (is_awaited && claim.wave < user.wave) {
        verdict_.unmet.push_back({Unmet::Fault::late, {id, user.id}, mount});
      }
    }
  }

  void spread_stuck() {
    std::vector<Vertex> open;
    for (const Step& step : plan_.steps) {
      if (step.is_stuck && is_step(step.id)) {
        open.push_back(step.id);
      }
    }
    for (const Unmet& unmet : verdict_.unmet) {
      if (unmet.requirement->strength > Strength::doubt && !unmet.is_minor) {
        open.push_back(unmet.steps.front());
      }
    }
    while (!open.empty()) {
      const Vertex vertex = open.back();
      open.pop_back();
      if (verdict_.is_stuck[vertex]) {
        continue;
      }
      verdict_.is_stuck[vertex] = true;
      for (const Requirement* one : users_[vertex]) {
        open.push_back(one->user);
      }
    }
  }

  const Plan& plan_;
  const Requirements& requirements_;
  std::vector<const Step*> steps_;
  std::vector<Timing> timings_;
  Links users_;  ///< By the needed vertex.
  std::vector<Latest> latest_;
  std::map<Vertex, std::size_t> first_webhooks_;  ///< By group: the stage from which they refuse.
  Verdict verdict_;
};

}  // namespace

Verdict verify(const Plan& plan, const Requirements& requirements) {
  return Player(plan, requirements).play();
}

}  // namespace hookfilter
