#pragma once

#include <span>

#include "rules/outcome.hpp"

/// The checks that belong to no single target. table.cpp says what each rule is for.
namespace hookfilter::checks {

/// Those that run for every target, unless it omits them.
[[nodiscard]] std::span<const Check> common();

// advice/
void unknown_event(const Plan& plan, Outcome& outcome);
void bad_weight(const Plan& plan, Outcome& outcome);
void bad_policy(const Plan& plan, Outcome& outcome);
void repeated_key(const Plan& plan, Outcome& outcome);
void duplicate_object(const Plan& plan, Outcome& outcome);
void unmounted_claim(const Plan& plan, Outcome& outcome);
void changed_job(const Plan& plan, Outcome& outcome);
void delete_hook(const Plan& plan, Outcome& outcome);
void mesh_sidecar(const Plan& plan, Outcome& outcome);

// lifetime/
void job_ttl(const Plan& plan, Outcome& outcome);
void spare_watched_tasks(const Plan& plan, Outcome& outcome);
void spare_providers(const Plan& plan, Outcome& outcome);
void leftover_hook(const Plan& plan, Outcome& outcome);
void carry_durable_hooks(const Plan& plan, Outcome& outcome);
void keep_durable_hooks(const Plan& plan, Outcome& outcome);
void place_unused_claims(const Plan& plan, Outcome& outcome);
void report_durable_hooks(const Plan& plan, Outcome& outcome);
void keep_install_secrets(const Plan& plan, Outcome& outcome);
void keep_watched_tasks(const Plan& plan, Outcome& outcome);
void repeated_tasks(const Plan& plan, Outcome& outcome);
void repeated_secrets(const Plan& plan, Outcome& outcome);
void choose_sync_phase(const Plan& plan, Outcome& outcome);
void missing_dependency(const Plan& plan, Outcome& outcome);
void absent_need(const Plan& plan, Outcome& outcome);
void immutable_hook(const Plan& plan, Outcome& outcome);
void protect_moved_data(const Plan& plan, Outcome& outcome);

// naming/
void generate_name(const Plan& plan, Outcome& outcome);
void immutable_job(const Plan& plan, Outcome& outcome);
void write_namespace(const Plan& plan, Outcome& outcome);

}  // namespace hookfilter::checks
