#include <array>

#include "rules/checks.hpp"

namespace hookfilter {
namespace {

// The order matters: tasks find their phase, then what they use follows them, then texts change.
constexpr std::array kRules{
    Rule{.name = "unknown-event",
         .explanation = "A hook lists an event that does not exist. Helm drops the whole object.",
         .repair = "Leaves it out as Helm does, and suggests the nearest event.",
         .fix = "Correct the event's name.",
         .run = checks::unknown_event},
    Rule{.name = "bad-weight",
         .explanation = "A hook's weight is not a decimal integer, so it may run out of order.",
         .repair = "Warns, and reads it as 0, as Helm does.",
         .fix = R"(Use a quoted integer, such as "-5".)",
         .checks_deferred = true,
         .run = checks::bad_weight},
    Rule{.name = "bad-policy",
         .explanation = "A delete policy does not exist. Helm ignores it, and no longer applies "
                        "the default, `before-hook-creation`.",
         .repair = "Warns, and reads it as Helm does.",
         .fix = "Use before-hook-creation, hook-succeeded or hook-failed.",
         .checks_deferred = true,
         .run = checks::bad_policy},
    Rule{.name = "unsafe-move",
         .explanation = "`--move` sends a Namespace, a CRD, a claim or a volume to `pre` or `post` "
                        "for Helm. Only a hook can be there. Helm deletes a hook before it runs "
                        "it again, and deletes an ordinary object that has become a hook.",
         .repair = "Does not make the move, and stops with an error.",
         .fix = "Move it to main, or create it yourself and drop it with --move. If a release has "
                "it already, first annotate the live object with helm.sh/resource-policy=keep.",
         .run = checks::unsafe_move},
    Rule{.name = "wait-deadlock",
         .explanation = "Workloads cannot become ready until a post-install task has run, and a "
                        "consumer that waits starts that task only once they are ready.",
         .repair = "Runs the task and what it needs with main, which is no worse than Helm "
                   "without `--wait`. A task whose name is the only sign gets a warning.",
         .fix = "Make the task an ordinary Job or a pre hook, or decide with "
                "--move 'Job/NAME=main' or =post.",
         .run = checks::wait_deadlock},
    Rule{.name = "sync-phase",
         .explanation = "One `sync` output serves the install and every upgrade, but a task runs "
                        "in another phase at each, or runs before an upgrade only and needs "
                        "ordinary objects. The first sync would hang.",
         .repair = "Runs the task with main, and warns because that is not Helm's order.",
         .fix = "Use --event install, then --event upgrade, for Helm's exact order, or accept "
                "with --move 'Job/NAME=main'.",
         .run = checks::sync_phase},
    Rule{.name = "durable-hook",
         .explanation = "A hook must outlive its event, such as a volume claim or a Secret that a "
                        "workload uses. A reconciler would delete and re-create it at each sync, "
                        "and a pruning tool would delete it at the first upgrade.",
         .repair = "Treats it as an ordinary object, no later than its first user; a claim shares "
                   "that wave, since it may not bind before. It stays in every later upgrade, "
                   "rollback and sync, unless it is an install-only Secret.",
         .fix = "Make it an ordinary object, with helm.sh/resource-policy: keep if it holds data.",
         .run = checks::durable_hook},
    Rule{.name = "install-only",
         .explanation = "Under `sync` an install-only task runs again and a random install-only "
                        "Secret is rotated. Under `upgrade` and `rollback` that Secret is absent, "
                        "so a pruning tool would delete it.",
         .repair = "Creates it once where the consumer can, and warns elsewhere. Leaving out a "
                   "Secret that a workload uses is an error, since either choice can lose a key.",
         .fix = "Make the task safe to repeat, or give the Secret a fixed value; then decide with "
                "--move 'Kind/NAME=pre' to keep it or =drop to leave it out.",
         .run = checks::install_only},
    Rule{.name = "late-dependency",
         .explanation = "A task needs an object that comes later, so it hangs. Likewise, an object "
                        "fails before its Namespace, and Kubernetes deletes a token Secret that "
                        "precedes its ServiceAccount.",
         .repair = "Moves that object ahead where the consumer allows it, and warns elsewhere.",
         .fix = "Make that object a hook with a lower weight than the task's.",
         .checks_deferred = true,
         .run = checks::late_dependency},
    Rule{.name = "missing-dependency",
         .explanation = "An object needs one that this event leaves out or has already deleted.",
         .repair = "Warns.",
         .fix =
             "Add this event to the hook events of the missing object, or bring it in with --move.",
         .checks_deferred = true,
         .run = checks::missing_dependency},
    Rule{.name = "job-ttl",
         .explanation = "`ttlSecondsAfterFinished` removes a Job before a waiting consumer has "
                        "seen its result, and a reconciler re-creates it forever.",
         .repair = "Removes it from tasks for `sync` and for consumers that wait. Warns about "
                   "ordinary Jobs under `sync`.",
         .fix = "Remove ttlSecondsAfterFinished; a hook can use hook-succeeded instead.",
         .checks_deferred = true,
         .run = checks::job_ttl},
    Rule{.name = "early-delete",
         .explanation = "A support hook has `hook-succeeded`. Argo CD before 1.8 deletes it "
                        "before the task that needs it starts; later versions delete it after a "
                        "sync even if a delete hook needs it. Any version can delete a finished "
                        "task before a workload that polls for it has seen it.",
         .repair = "Where the consumer would delete it too early, it is deleted only before it "
                   "is created again. Elsewhere the clean-up stays, since such RBAC is often "
                   "powerful, and `lint` gives a note.",
         .fix = "Use only before-hook-creation on the hooks that a task or a workload needs.",
         .run = checks::early_delete},
    Rule{.name = "leftover-hook",
         .explanation = "Helm would delete this RBAC or workload after the event, and the "
                        "consumer cannot.",
         .repair = "Names it in a note.",
         .fix = "Delete it after the event, or use `hookfilter apply`, which does.",
         .run = checks::leftover_hook},
    Rule{.name = "generate-name",
         .explanation = "An object has `generateName` and no name. `kubectl apply` and kustomize "
                        "refuse it.",
         .repair = "Gives it a stable, unique name from its content.",
         .fix = "Give it a name.",
         .checks_deferred = true,
         .run = checks::generate_name},
    Rule{.name = "immutable-job",
         .explanation = "Applying a changed Job fails with `field is immutable`.",
         .repair = "For `upgrade`, `rollback` and `sync`, where the consumer cannot replace it: "
                   "adds a hash of the task and its ConfigMaps to its name, within 63 characters, "
                   "and rewrites command arguments that are exactly the old name. With any other "
                   "reference it keeps the name and warns.",
         .fix = "Delete the Job before each apply, or put a hash of its content in its name.",
         .run = checks::immutable_job},
    Rule{.name = "duplicate-object",
         .explanation = "Two objects share an identity and differ, or a task runs both before "
                        "and after main. One stream holds each identity once.",
         .repair = "Warns, and keeps one at the earlier place: the ordinary one, else the last of "
                   "that phase.",
         .fix = "Give each its own name, or use `hookfilter split` or `hookfilter apply`, which "
                "run a hook in both phases.",
         .run = checks::duplicate_object},
    Rule{.name = "unsupported-hook",
         .explanation = "The consumer is given a delete hook that it will not run.",
         .repair = "Warns.",
         .fix =
             "Upgrade the consumer, or run `hookfilter --only pre-delete` or post-delete yourself.",
         .run = checks::unsupported_hook},
    Rule{.name = "foreign-namespace",
         .explanation = "The consumer applies everything to one namespace, and an object names "
                        "another. It would be rejected forever.",
         .repair = "Warns.",
         .fix = "Render the chart for the consumer's namespace.",
         .run = checks::foreign_namespace},
    Rule{.name = "delete-hook",
         .explanation = "Applied unfiltered, this render would create a delete hook at install.",
         .repair = "Never makes it an ordinary object; `lint` gives a note.",
         .fix = "Pipe the render through hookfilter before applying it.",
         .run = checks::delete_hook},
};

}  // namespace

std::span<const Rule> rules() { return kRules; }

}  // namespace hookfilter
