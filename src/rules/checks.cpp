#include "rules/checks.hpp"

#include <array>

namespace hookfilter::checks {

std::span<const Check> common() {
  static const auto all = std::to_array<Check>({
      {"unknown-event", Pass::review, unknown_event},
      {"bad-weight", Pass::review, bad_weight},
      {"bad-policy", Pass::review, bad_policy},
      {"repeated-key", Pass::text, repeated_key},
      {"sync-phase", Pass::contents, choose_sync_phase},
      {"durable-hook", Pass::contents, carry_durable_hooks},
      {"durable-hook", Pass::contents, keep_durable_hooks, kOnce},
      {"durable-hook", Pass::contents, place_unused_claims},
      {"durable-hook", Pass::lifetime, report_durable_hooks, kOnce},
      {"install-only", Pass::contents, keep_install_secrets},
      {"install-only", Pass::contents, keep_watched_tasks},
      {"install-only", Pass::lifetime, repeated_tasks},
      {"install-only", Pass::lifetime, repeated_secrets},
      {"unmet-need", Pass::review, absent_need},
      {"missing-dependency", Pass::review, missing_dependency},
      {"job-ttl", Pass::lifetime, job_ttl},
      {"early-delete", Pass::lifetime, spare_watched_tasks},
      {"early-delete", Pass::lifetime, spare_providers},
      {"leftover-hook", Pass::review, leftover_hook},
      {"mesh-sidecar", Pass::text, mesh_sidecar},
      {"generate-name", Pass::text, generate_name},
      {"immutable-job", Pass::text, immutable_job},
      {"immutable-hook", Pass::text, immutable_hook, kOnce},
      {"ordinary-job", Pass::text, changed_job},
      {"duplicate-object", Pass::review, duplicate_object},
      {"delete-hook", Pass::review, delete_hook},
      {"", Pass::text, protect_moved_data},
      {"", Pass::text, write_namespace},
  });
  return all;
}

}  // namespace hookfilter::checks
