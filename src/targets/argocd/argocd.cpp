// What Argo CD does with the objects that it is given.

#include "targets/argocd/argocd.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/to_json.hpp"
#include "rules/checks.hpp"
#include "rules/naming/fingerprints.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

void adopt(Plan& plan) {
  // A hook can list both phases, so a task loses no run to a merge with itself.
  std::vector<bool> runs_twice(plan.inventory->items.size());
  std::erase_if(plan.merges, [&](const Merge& merge) {
    return merge.kept == merge.dropped && (runs_twice[plan.inventory->index_of(merge.kept)] = true);
  });
  for (Step& step : plan.steps) {
    step.runs_twice |= runs_twice[plan.inventory->index_of(step.item)];
    step.authors_wave = authors_wave(step);
    step.runs_as_written = keeps_written_hook(step);
    step.has_fixed_policy =
        step.object().annotation(keys::kArgoPolicy) && !step.item->is_argo_hook();
    step.is_replaceable = has_option(step, "Force=true");
    if (step.runs_as_written && !step.is_fixed()) {
      step.placement = Placement::author;
    }
  }
}

/// Whoever wrote PostSync has most likely seen that work, so no guess overrules it.
std::optional<Strength> weigh(const Dependency& dependency, const Step& needed) {
  const bool is_guess =
      dependency.rule == "wait-deadlock" && dependency.strength <= Strength::guess;
  return is_guess && needed.item->is_argo_hook() ? std::nullopt
                                                 : std::optional(dependency.strength);
}

/// Only a hook can precede a PreSync hook.
Landing landing(const Step& needed, const Step& user) {
  const bool is_pre_sync = user.runs_as_written && written_phase(user.object()) == Phase::pre;
  return is_pre_sync && needed.is_lasting() ? Landing::refused : Landing::usual;
}

/// The sync wave that is written on `step`, if the output has to keep it.
std::optional<Wave> lasting_wave(const Step& step) {
  return step.placement > Placement::user && !step.moved ? written_wave(step.object())
                                                         : std::nullopt;
}

std::vector<Timing> play(const Plan& plan) {
  std::vector<Moment> moments = moments_of(plan);
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Step& step = plan.steps[i];
    moments[i].wave = lasting_wave(step).value_or(moments[i].wave);
    // It brings a Namespace or a CRD ahead of its first user, and starts all delete hooks at once.
    if ((step.phase == Phase::setup && !step.item->is_needed) || plan.event == Event::remove) {
      moments[i] = {step.phase, 0};
    }
  }
  std::vector<Moment> stages = moments;
  std::ranges::sort(stages);
  std::vector<Timing> timings(plan.ids);
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Step& step = plan.steps[i];
    const auto stage =
        static_cast<std::size_t>(std::ranges::lower_bound(stages, moments[i]) - stages.begin());
    timings[step.id] = {stage, step.item->kind_rank,
                        plan.target.awaits(step) ? std::optional(stage) : std::nullopt,
                        !step.has_late_kind && !has_option(step, "SkipDryRunOnMissingResource")};
  }
  return timings;
}

void author_wave(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  const std::vector<Moment> moments = moments_of(plan);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    const auto written = written_wave(step.object());
    if (!written || *written == moments[i].wave || lasting_wave(step)) {
      continue;
    }
    outcome.change(
        edits::Rewrite{step.id, set_annotation(keys::kArgoWave, std::to_string(moments[i].wave))});
    outcome.report(
        *step.item,
        {.message = fmt::format("has the wrong sync-wave {}", *written),
         .evidence = {step.cause ? fmt::format("It has to come with or before {}.",
                                               step.cause->item->object.label())
                                 : fmt::format("Its place is in {}.", name_of(step.bundle()))},
         .repair = fmt::format("its sync-wave is now {}", moments[i].wave)});
  }
}

/// A delete hook without a name never matches its live copy, and is created again and again.
bool generates_name(const Step& step) {
  return is_hook(step) && deploys(step.event) &&
         !(step.item->hook && step.item->hook->lists(Event::remove));
}

void fit_generate_name(const Plan& plan, Outcome& outcome) {
  constexpr std::size_t kSuffix = std::string_view("1234567-postsync-1234567890").size();
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (!object.name.empty() || !(object.is_job() || object.is_service()) ||
        !generates_name(step)) {
      continue;
    }
    if (const std::size_t room = longest_name(object) - kSuffix;
        object.generate_name.size() > room) {
      const std::string prefix =
          hashed_name(object.generate_name, object.generate_name, room - 1) + "-";
      outcome.change(edits::Rewrite{step.id, {{"metadata", "generateName"}, prefix}});
      outcome.report(*step.item,
                     {.message = "would get too long a name",
                      .evidence = {"Its generateName leaves no room for what Argo CD adds."},
                      .repair = "its generateName is now " + prefix});
    }
  }
}

/// A client-side apply keeps the whole object in an annotation, as JSON.
bool is_too_large(const Object& object) {
  constexpr std::size_t kRoom = 262144 - 2048;  // Argo CD and we add some annotations.
  // Go writes each of these as six characters.
  const auto size_in_go = [](std::string_view text) {
    return text.size() + 5 * static_cast<std::size_t>(std::ranges::count_if(
                                 text, [](char c) { return c == '<' || c == '>' || c == '&'; }));
  };
  // The JSON is less than three times as long as the YAML, so a small object needs no parsing.
  if (3 * size_in_go(object.text) < kRoom) {
    return false;
  }
  // It is about as long as the YAML without its spaces, or longer, so neither does a huge one.
  if (object.text.size() - static_cast<std::size_t>(std::ranges::count(object.text, ' ')) > kRoom) {
    return true;
  }
  std::size_t size = size_in_go(
      json_of(*parse(object.text).root).dump(-1, ' ', false, Json::error_handler_t::replace));
  for (const auto& [key, value] : object.annotations) {
    size += key.size() + value.size();
  }
  return size > kRoom;
}

void large_object(Version version, const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  for (const Step& step : plan.steps) {
    if (has_option(step, "ServerSideApply=") || has_option(step, "Replace=true") ||
        !is_too_large(step.object())) {
      continue;
    }
    const bool can_apply = version >= Version{2, 5, 0};
    if (can_apply) {
      outcome.change(edits::Ask{step.id, &Step::is_too_large});
    }
    outcome.report(*step.item,
                   {.message = "is too large for a client-side apply",
                    .evidence = {"That keeps a copy in an annotation, of at most 256 KiB."},
                    .repair = can_apply ? "it is applied on the server" : ""});
  }
}

Target describe(const TargetOptions& options) {
  Target target{.argo_hooks = ArgoHooks::native,
                .upkeep = Upkeep::reconciles,
                .renewal = Renewal::replaces,
                .defers = {Event::remove},
                .cleans_up = true,
                .spares_delete_support = true,
                .polls_tasks = true,
                .checks_autoscalers = true,
                .reports_failure_late = true,
                .play = play,
                .adopt = adopt,
                .weigh = weigh,
                .landing = landing,
                .checks = {{"sync-phase", Pass::contents, early_migration},
                           {"idle-claim", Pass::review, checks::unmounted_claim},
                           {"generate-name", Pass::text, fit_generate_name},
                           {"author-wave", Pass::text, author_wave},
                           {"large-object", Pass::text,
                            std::bind_front(large_object, options.argocd_version)},
                           {"early-prune", Pass::text, early_prune},
                           {"unsynced-hook", Pass::text, unsynced_hook}},
                .generates_name = generates_name};
  add_deletion_checks(options, target);
  add_later_sync_checks(options, target);
  add_run_once_checks(options, target);
  return target;
}

}  // namespace

TargetEntry entry() {
  return {.name = "argocd",
          .default_event = Event::sync,
          .describe = describe,
          .express = express,
          .appendix = closing_hook};
}

}  // namespace hookfilter::argocd
