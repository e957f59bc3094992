#pragma once

#include "rules/outcome.hpp"

/// The functions of the rules. table.cpp says what each one is for.
namespace hookfilter::checks {

// annotations.cpp
Outcome unknown_event(const Plan& plan);
Outcome bad_weight(const Plan& plan);
Outcome bad_policy(const Plan& plan);
Outcome duplicate_object(const Plan& plan);

// deadlock.cpp
Outcome wait_deadlock(const Plan& plan);
Outcome possible_deadlock(const Plan& plan);

// sync_phase.cpp
Outcome sync_phase(const Plan& plan);
Outcome first_sync(const Plan& plan);

// late_task.cpp
Outcome late_task(const Plan& plan);

// late_service.cpp
Outcome late_service(const Plan& plan);

// webhooks.cpp
Outcome early_webhook(const Plan& plan);

// late_crd.cpp
Outcome late_crd(const Plan& plan);
Outcome crd_among_templates(const Plan& plan);

// claims.cpp
Outcome idle_claim(const Plan& plan);
Outcome unmounted_claim(const Plan& plan);

// needs.cpp
Outcome unmet_need(const Plan& plan);

// jobs.cpp
Outcome changed_job(const Plan& plan);
Outcome unawaited_task(const Plan& plan);

// sidecars.cpp
Outcome mesh_sidecar(const Plan& plan);

// task_order.cpp
Outcome task_order(const Plan& plan);

// lost_order.cpp
Outcome lost_order(const Plan& plan);
Outcome lost_delete_order(const Plan& plan);
Outcome lost_callee(const Plan& plan);

// durable.cpp
Outcome carry_durable_hooks(const Plan& plan);
Outcome keep_durable_hooks(const Plan& plan);
Outcome place_durable_hooks(const Plan& plan);
Outcome report_durable_hooks(const Plan& plan);

// data_hooks.cpp
Outcome data_hook(const Plan& plan);
Outcome unsafe_move(const Plan& plan);

// filled_values.cpp
Outcome filled_value(const Plan& plan);

// install_only.cpp
Outcome keep_install_secrets(const Plan& plan);
Outcome keep_watched_tasks(const Plan& plan);
Outcome run_once(const Plan& plan);
Outcome install_only(const Plan& plan);

// dependencies.cpp
Outcome late_needs_of_workloads(const Plan& plan);
Outcome late_needs_of_the_needed(const Plan& plan);
Outcome late_accounts_of_tokens(const Plan& plan);
Outcome late_by_request(const Plan& plan);
Outcome late_namespaces(const Plan& plan);
Outcome late_unknown_providers(const Plan& plan);

// missing.cpp
Outcome missing_dependency(const Plan& plan);

// cleanup.cpp
Outcome job_ttl(const Plan& plan);
Outcome spare_support(const Plan& plan);
Outcome spare_post_delete_support(const Plan& plan);
Outcome spare_watched_tasks(const Plan& plan);
Outcome leftover_hook(const Plan& plan);

// generated_names.cpp
Outcome generate_name(const Plan& plan);
Outcome fit_generate_name(const Plan& plan);

// task_names.cpp
Outcome immutable_job(const Plan& plan);

// redeploys.cpp
Outcome skipped_task(const Plan& plan);
Outcome immutable_hook(const Plan& plan);

// later_syncs.cpp
Outcome early_prune(const Plan& plan);
Outcome unsynced_hook(const Plan& plan);

// reach.cpp
Outcome author_wave(const Plan& plan);
Outcome unsupported_hook(const Plan& plan);
Outcome foreign_namespace(const Plan& plan);
Outcome delete_hook(const Plan& plan);

}  // namespace hookfilter::checks
