#pragma once

#include "rules/rule.hpp"

/// The function of each rule, named after it. table.cpp says what each one is for.
namespace hookfilter::checks {

// annotations.cpp
void unknown_event(Context& context);
void bad_weight(Context& context);
void bad_policy(Context& context);
void duplicate_object(Context& context);

// deadlock.cpp
void wait_deadlock(Context& context);
void sync_phase(Context& context);

// lifetime.cpp
void durable_hook(Context& context);
void install_only(Context& context);
void unsafe_move(Context& context);

// dependencies.cpp
void late_dependency(Context& context);

// missing.cpp
void missing_dependency(Context& context);

// cleanup.cpp
void job_ttl(Context& context);
void early_delete(Context& context);
void leftover_hook(Context& context);

// names.cpp
void generate_name(Context& context);
void immutable_job(Context& context);

// reach.cpp
void unsupported_hook(Context& context);
void foreign_namespace(Context& context);
void delete_hook(Context& context);

}  // namespace hookfilter::checks
