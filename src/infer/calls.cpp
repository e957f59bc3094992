#include <map>

#include "base/text.hpp"
#include "infer/clues.hpp"
#include "infer/sources.hpp"
#include "model/uses.hpp"

namespace hookfilter {
namespace {

bool share_a_claim(const Item& a, const Item& b) {
  return std::ranges::any_of(a.referents, [&](const Item* used) {
    return used != nullptr && used->object.is_claim() && holds(b.referents, used);
  });
}

class CallJudge {
 public:
  CallJudge(const Inventory& inventory, Dependencies& found)
      : found_(found), grants_(inventory, &Use::granted) {
    for (const Item* task : tasks_in_helm_order(inventory)) {
      if (task->usual_phase() == Phase::pre && has_rbac(*task)) {
        last_with_rbac_[task->scope] = task;
      }
    }
    for (const Item& item : inventory.items) {
      for (const Call& call : item.calls) {
        if (item.usual_phase() == Phase::main && item.object.runs_to_completion() &&
            call.is_to_store) {
          jobs_calling_[call.service].push_back(&item);
        }
      }
    }
  }

  void judge(const Item& caller, const Call& call) {
    const std::span<const Item* const> backends = call.service->backends;
    const bool is_early = caller.usual_phase() == Phase::pre;
    // A server that cannot reach another usually starts all the same, and tries again later.
    const bool blocks = is_early || call.is_before_start || caller.object.runs_to_completion();
    if (call.service->object.is_of_unknown_kind()) {
      add(caller, call, Strength::habit, Until::applied);
    }
    if (!call.is_real() || is_doubtful(caller, call)) {
      // A mention of a backend that needs the task is normal, and gets no note.
      if (is_early && !call.place.empty() && call.is_real() == is_doubtful(caller, call)) {
        add(caller, call, Strength::doubt, Until::applied);
      }
      return;
    }
    if (!blocks || holds(backends, &caller)) {
      add(caller, call, Strength::habit, Until::applied);
      return;
    }
    // Some servers become ready only through the task that calls them.
    const bool starts_it = std::ranges::any_of(backends, [&](const Item* backend) {
      return initialises(caller.object, backend->object) ||
             (call.is_to_store && backend->waits_for(caller));
    });
    add(caller, call, call.certainty == Call::Certainty::command ? Strength::seen : Strength::guess,
        starts_it ? Until::applied : Until::ready);
    if (is_early && !backends.empty()) {
      add_preparations(caller, call, backends.back()->object);
    }
  }

 private:
  bool has_rbac(const Item& item) { return !grants_.among_needs_of(item).empty(); }

  void add(const Item& caller, const Call& call, Strength strength, Until until) {
    const auto [entry, is_new] = groups_.try_emplace({call.service, until});
    if (is_new) {
      entry->second = service_group(*call.service, until, found_);
    }
    found_.add({.user = {&caller},
                .needed = entry->second,
                .reason = Reason::calls,
                .strength = strength,
                .until = until,
                .is_for_install = true,
                .rule = "late-service",
                .evidence = call.place});
  }

  /// Whether `caller` does without the backends, or they are likelier to need it. A task with RBAC
  /// often writes a Secret for the very Service that it names, such as a certificate.
  bool is_doubtful(const Item& caller, const Call& call) {
    // Whoever has put a backup first with the tool's own annotation wants the old version saved.
    if (caller.usual_phase() == Phase::pre &&
        (call.is_optional || (caller.is_argo_hook() && backs_up(caller.object)))) {
      return true;
    }
    const bool is_client = works_on_database(caller.object);
    const bool is_setting = call.certainty == Call::Certainty::setting;
    if (is_setting && caller.is_task() && !is_client && has_rbac(caller)) {
      return true;
    }
    const Item* writer =
        caller.usual_phase() == Phase::pre ? last_with_rbac_[caller.scope] : nullptr;
    const bool may_write_later =
        writer != nullptr && (writer == &caller ? !is_client : runs_before(caller, *writer));
    return caller.hook && std::ranges::any_of(call.service->backends, [&](const Item* backend) {
             const auto is_created = [&](const Creation& made) {
               return holds(backend->lacks, made.name);
             };
             return (may_write_later && !backend->lacks.empty()) ||
                    std::ranges::any_of(caller.creates, is_created) ||
                    holds(backend->needs, caller.identity) ||
                    (caller.usual_phase() == Phase::pre && share_a_claim(*backend, caller)) ||
                    (call.certainty != Call::Certainty::command && !call.is_to_store &&
                     backend->waits_for(caller));
           });
  }

  /// The Jobs of main that have to run before `store` is of any use to `caller`.
  void add_preparations(const Item& caller, const Call& call, const Object& store) {
    for (const Item* job : jobs_calling_[call.service]) {
      if (initialises(job->object, store)) {
        found_.add({.user = {&caller},
                    .needed = {job},
                    .reason = Reason::waits,
                    .strength = Strength::guess,
                    .is_for_install = true,
                    .rule = "late-service",
                    .evidence = "a guess, since that prepares " + call.service->object.label()});
      }
    }
  }

  Dependencies& found_;
  NeedSearch grants_;
  std::map<ScopeId, const Item*> last_with_rbac_;                 ///< Of the pre tasks.
  std::map<const Item*, std::vector<const Item*>> jobs_calling_;  ///< By the store that they call.
  std::map<std::pair<const Item*, Until>, Party> groups_;
};

}  // namespace

Party service_group(const Item& service, Until until, Dependencies& found) {
  const Party group = found.new_group(&service);
  found.add({.user = group, .needed = {&service}, .reason = Reason::calls, .until = until});
  for (const Item* backend : service.backends) {
    found.add({.user = group, .needed = {backend}, .reason = Reason::calls, .until = until});
  }
  return group;
}

void sources::calls(const Inventory& inventory, Dependencies& found) {
  CallJudge judge(inventory, found);
  for (const Item& item : inventory.items) {
    for (const Call& call : item.calls) {
      if (item.object.is_active()) {
        judge.judge(item, call);
      }
    }
  }
}

}  // namespace hookfilter
