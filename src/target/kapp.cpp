// For Carvel kapp: a change group for each wave, and rules that order the groups.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "target/stamp.hpp"

namespace hookfilter {
namespace {

Consumer consumer(const TargetOptions& /*options*/) {
  return {.waits_for_tasks = true, .reapplies = true, .replaces_tasks = true, .creates_once = true};
}

/// `setup`, `pre-2`, `pre-1`, `main`, `post-1`...
std::string group_of(const Step& step) {
  return step.in_hook_phase() ? fmt::format("{}-{}", name_of(step.phase()), std::llabs(step.wave))
                              : std::string(name_of(step.phase()));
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

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Output> outputs;
  std::vector<std::string> earlier_groups;
  for (const std::span<const Step> wave : waves_of(plan.steps)) {
    const std::string group = group_of(wave.front());
    const bool has_tokens = std::ranges::any_of(wave, is_token);
    for (const Step& step : wave) {
      Stamp stamp(step);
      stamp.flatten(options).remove_helm_hooks();
      stamp.set("kapp.k14s.io/change-group.hookfilter", "hookfilter/" + group);
      // A rule sees only what changes in this deploy, so a chain would break at an unchanged group.
      for (const std::string& earlier : earlier_groups) {
        stamp.set("kapp.k14s.io/change-rule.hookfilter-" + earlier,
                  "upsert after upserting hookfilter/" + earlier);
      }
      if (has_tokens) {
        put_accounts_first(step, group, stamp);
      }
      if (step.create_once || step.is_task()) {
        stamp.set_default("kapp.k14s.io/update-strategy",
                          step.create_once ? "skip" : "always-replace");
      }
      if (step.durable || step.object().is_kept()) {
        stamp.set_default("kapp.k14s.io/delete-strategy", "orphan");
      }
      outputs.push_back(stamp.done());
    }
    earlier_groups.push_back(group);
  }
  return outputs;
}

}  // namespace

const Target kKappTarget{
    .name = "kapp", .default_event = Event::sync, .consumer = consumer, .express = express};

}  // namespace hookfilter
