// Every consumer, and what it does with the objects that it is given.

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "consumer/forms.hpp"

namespace hookfilter {
namespace {

Behaviour of_unknown_tool(const ConsumerOptions& /*options*/) { return {}; }

Behaviour of_argocd(const ConsumerOptions& options) {
  const Version version = options.argocd_version;
  Behaviour argocd{.own_hooks = OwnHooks::argocd,
                   .upkeep = Upkeep::reconciles,
                   .cleanup = version < Version{1, 8, 0} ? Cleanup::early : Cleanup::at_end,
                   .awaits_claims = true,
                   .polls_tasks = true,
                   .replaces_tasks = true,
                   .runs_tasks_once = options.runs_tasks_once,
                   .one_event_per_delete_hook = version < Version{3, 3, 5},
                   .defers = {Event::remove}};
  if (version < Version{3, 3, 0}) {
    argocd.ignores.push_back({Event::remove, Phase::pre});
  }
  if (version < Version{2, 10, 0}) {
    argocd.ignores.push_back({Event::remove, Phase::post});
  }
  return argocd;
}

Behaviour of_kapp(const ConsumerOptions& /*options*/) {
  return {.ordering = Ordering::edges,
          .upkeep = Upkeep::reconciles,
          .polls_tasks = true,
          .replaces_tasks = true,
          .replaces_on_refusal = true,
          .skips_unchanged_tasks = true,
          .awaits_custom_tasks = false,
          .takes_unknown_kinds = false,
          .creates_once = true};
}

Behaviour of_helm(const ConsumerOptions& /*options*/) {
  return {.own_hooks = OwnHooks::helm,
          .ordering = Ordering::none,
          .delivery = Delivery::by_phase,
          .cleanup = Cleanup::at_end,
          .replaces_tasks = true,
          .takes_unknown_kinds = false,
          .defers = {Event::install, Event::upgrade, Event::rollback, Event::remove, Event::test}};
}

// Kustomizations could run beside main, but a task in one might then start before main has updated
// its ConfigMaps. So they form a single chain, and order is by waves.
Behaviour of_flux(const ConsumerOptions& /*options*/) {
  return {.upkeep = Upkeep::reconciles,
          .awaits_claims = true,
          .polls_tasks = true,
          .replaces_tasks = true,
          .replaces_on_refusal = true,
          .replaces_only_jobs = true,
          .creates_once = true,
          .undoes_writes = true};
}

Behaviour of_cso(const ConsumerOptions& /*options*/) {
  return {.ordering = Ordering::sequence,
          .upkeep = Upkeep::prunes_install,
          .delivery = Delivery::by_phase,
          .waits_for_workloads = false,
          .polls_tasks = true,
          .repeats_steps = true,
          .merges_waves = true,
          .only_namespace = "kube-system"};
}

Behaviour of_apply(const ConsumerOptions& options) {
  return {.ordering = Ordering::sequence,
          .upkeep = Upkeep::none,
          .delivery = Delivery::by_phase,
          .cleanup = Cleanup::at_end,
          .waits_for_workloads = options.wait == WorkloadWait::before_post,
          .replaces_tasks = true,
          .replaces_on_refusal = true,
          .creates_once = true};
}

}  // namespace

std::span<const Consumer> consumers() {
  static const std::array table{
      Consumer{.name = "plain", .behaviour = of_unknown_tool, .express = forms::plain},
      Consumer{.name = "argocd",
               .default_event = Event::sync,
               .behaviour = of_argocd,
               .express = forms::argocd},
      Consumer{.name = "kapp",
               .default_event = Event::sync,
               .behaviour = of_kapp,
               .refusal = forms::kapp_refusal,
               .express = forms::kapp,
               .appendix = forms::kapp_config},
      Consumer{.name = "helm",
               .linted_events = {Event::install},
               .behaviour = of_helm,
               .express = forms::helm},
      Consumer{.name = "flux",
               .command = "split --layout flux",
               .default_event = Event::sync,
               .behaviour = of_flux,
               .express = forms::flux},
      Consumer{.name = "cso",
               .command = "split --layout cso",
               .linted_events = {Event::install},
               .behaviour = of_cso,
               .plan = forms::cso_plan,
               .refusal = forms::cso_refusal,
               .express = forms::plain},
      Consumer{.name = "apply",
               .command = "apply",
               .linted_events = {Event::install, Event::upgrade, Event::rollback, Event::remove,
                                 Event::test},
               .behaviour = of_apply},
  };
  return table;
}

const Consumer& consumer_named(std::string_view name) {
  return *std::ranges::find(consumers(), name, &Consumer::name);
}

std::vector<Output> outputs_for(const Consumer& consumer, const Plan& plan,
                                const ConsumerOptions& options) {
  if (const auto refusal =
          consumer.refusal == nullptr ? std::nullopt : consumer.refusal(plan, options)) {
    throw Error(*refusal);
  }
  return consumer.express(plan, options);
}

}  // namespace hookfilter
