// For Carvel kapp: a change group for each wave, and rules that order the groups.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "base/text.hpp"
#include "output/stamp.hpp"
#include "targets/kapp/kapp.hpp"

namespace hookfilter::kapp {
namespace {

/// A rule sees only what changes in this deploy, so a chain would break at an unchanged group.
/// Each object therefore names every earlier group, which makes the output quadratic.
constexpr std::size_t kMostGroups = 100;

/// `setup`, `pre-2`, `pre-1`, `main`, `post-1`...
std::string group_of(const Step& step) {
  return step.in_hook_phase() ? fmt::format("{}-{}", name_of(step.phase), std::llabs(step.wave))
                              : std::string(name_of(step.phase));
}

void put_after(const std::string& group, Stamp& stamp) {
  stamp.set("kapp.k14s.io/change-rule.hookfilter-" + group,
            "upsert after upserting hookfilter/" + group);
}

bool is_token(const Step& step) { return step.object().spec.is_token; }

/// kapp applies a group all at once, and a token that overtakes its account is deleted.
void put_accounts_first(const Step& step, const std::string& group, Stamp& stamp) {
  const std::string accounts = fmt::format("hookfilter/{}-accounts", group);
  if (step.object().is("", "ServiceAccount")) {
    stamp.set("kapp.k14s.io/change-group.hookfilter-accounts", accounts);
  } else if (is_token(step)) {
    stamp.set("kapp.k14s.io/change-rule.hookfilter-accounts", "upsert after upserting " + accounts);
  }
}

constexpr std::string_view kTaskGroupKey = "kapp.k14s.io/change-group.hookfilter-task";

/// kapp runs a task again if this name changes. So it depends on no other task, and one that an
/// earlier pass has written stays, since that pass may have added the namespace.
std::string own_group(const Step& step) {
  const std::string_view written = step.object().annotation(kTaskGroupKey).value_or("");
  return written.starts_with("hookfilter/task-")
             ? std::string(written.substr(written.find('/') + 1))
             : "task-" + digest(step.object().ns + "/" + step.label());
}

/// Gives each task that another task of its wave follows a second group, of its own.
class TaskGroups {
 public:
  explicit TaskGroups(const Plan& plan) {
    for (const Step& step : plan.steps) {
      for (const Item* earlier : step.after) {
        followed_.try_emplace(earlier);
      }
    }
  }

  /// Steps must be given in the plan's order.
  void add(const Step& step, Stamp& stamp) {
    std::set<std::string> earlier;
    for (const Item* task : step.after) {
      earlier.insert(followed_.at(task).begin(), followed_.at(task).end());
    }
    for (const std::string& group : earlier) {
      put_after(group, stamp);
    }
    if (const auto entry = followed_.find(step.item); entry != followed_.end()) {
      const std::string group = own_group(step);
      stamp.set(kTaskGroupKey, "hookfilter/" + group);
      entry->second = std::move(earlier);
      entry->second.insert(group);
    }
  }

 private:
  /// For each such task, its own group and those before it.
  std::map<const Item*, std::set<std::string>> followed_;
};

}  // namespace

std::optional<std::string> refusal(const Plan& plan, const TargetOptions& /*options*/) {
  std::map<ScopeId, std::size_t> ordered_tasks;
  std::size_t longest = 0;
  for (const Step& step : plan.steps) {
    if (!step.after.empty()) {
      longest = std::max(longest, ++ordered_tasks[step.item->scope]);
    }
  }
  const std::size_t groups = waves_of(plan.steps).size() + longest;
  if (groups <= kMostGroups) {
    return std::nullopt;
  }
  return fmt::format(
      "the plan needs {} change groups in a row, and the limit for kapp is {}, because each object "
      "has to name every earlier group; deploy the input as several apps",
      groups, kMostGroups);
}

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Output> outputs;
  std::vector<std::string> earlier_groups;
  TaskGroups task_groups(plan);
  for (const std::span<const Step> wave : waves_of(plan.steps)) {
    const std::string group = group_of(wave.front());
    const bool has_tokens = std::ranges::any_of(wave, is_token);
    for (const Step& step : wave) {
      Stamp stamp(step);
      stamp.flatten(options).remove_helm_hooks();
      stamp.set("kapp.k14s.io/change-group.hookfilter", "hookfilter/" + group);
      for (const std::string& earlier : earlier_groups) {
        put_after(earlier, stamp);
      }
      task_groups.add(step, stamp);
      if (has_tokens) {
        put_accounts_first(step, group, stamp);
      }
      if (step.lifetime == Lifetime::create_once) {
        stamp.set_default(keys::kKappStrategy, "skip");
      } else if (step.is_task()) {
        stamp.set_default(keys::kKappStrategy, "always-replace");
      } else if (step.is_replaceable) {
        stamp.set_default(keys::kKappStrategy, "fallback-on-replace");
      }
      if (step.is_rechecked) {
        stamp.set(keys::kKappNonce, "");
        if (step.item->as_hook().lists({Event::upgrade, Phase::pre})) {
          stamp.set("kapp.k14s.io/change-group.hookfilter-before-deletes",
                    "hookfilter/before-deletes");
        }
      }
      // A delete bundle updates the objects of the app, just before that is deleted.
      if (step.is_kept() || (!deploys(step.event) && step.item->role == Role::durable)) {
        stamp.set_default("kapp.k14s.io/delete-strategy", "orphan");
      }
      outputs.push_back(stamp.done());
    }
    earlier_groups.push_back(group);
  }
  return outputs;
}

}  // namespace hookfilter::kapp
