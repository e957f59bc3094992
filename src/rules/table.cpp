#include "rules/checks.hpp"
#include "rules/rule.hpp"

namespace hookfilter {

std::span<const Rule> rules() {
  static const std::array table{
      Rule{.name = "unknown-event",
           .explanation = "A hook lists an event that does not exist. Helm drops the whole object.",
           .repair = "Leaves it out as Helm does, and suggests the nearest event.",
           .fix = "Correct the event's name.",
           .checks = {{Pass::review, checks::unknown_event}}},
      Rule{.name = "bad-weight",
           .explanation = "A hook's weight is not a decimal integer, so it may run out of order.",
           .repair = "Warns, and reads it as 0, as Helm does.",
           .fix = R"(Use a quoted integer, such as "-5".)",
           .checks_deferred = true,
           .checks = {{Pass::review, checks::bad_weight}}},
      Rule{.name = "bad-policy",
           .explanation = "A delete policy does not exist. Helm ignores it, and no longer applies "
                          "the default, `before-hook-creation`.",
           .repair = "Warns, and reads it as Helm does.",
           .fix = "Use before-hook-creation, hook-succeeded or hook-failed.",
           .checks_deferred = true,
           .checks = {{Pass::review, checks::bad_policy}}},
      Rule{.name = "unsafe-move",
           .explanation =
               "`--move` sends a Namespace, a CRD, a claim or a volume to `pre` or `post` "
               "for Helm. Only a hook can be there. Helm deletes a hook before it runs "
               "it again, and deletes an ordinary object that has become a hook.",
           .repair = "Does not make the move, and stops with an error.",
           .fix =
               "Move it to main, or create it yourself and drop it with --move. If a release has "
               "it already, first annotate the live object with helm.sh/resource-policy=keep.",
           .checks = {{Pass::review, checks::unsafe_move}}},
      Rule{.name = "wait-deadlock",
           .explanation = "Workloads cannot become ready until a post-install task has run, and a "
                          "consumer that waits starts that task only once they are ready.",
           .repair = "Runs the task and what it needs with main, which is no worse than Helm "
                     "without `--wait`. The finding quotes its evidence, or says that it is a "
                     "guess. A weak guess only warns.",
           .fix = "Make the task an ordinary Job or a pre hook, or decide with "
                  "--move 'Job/NAME=main' or =post.",
           .checks = {{Pass::tasks, checks::wait_deadlock},
                      {Pass::review, checks::possible_deadlock}}},
      Rule{.name = "sync-phase",
           .explanation = "One `sync` output serves the install and every upgrade, but a task runs "
                          "in another phase at each, or runs before an upgrade only and needs "
                          "what the install creates. The first sync would hang.",
           .repair =
               "Runs a task of two phases with main. For Argo CD, a migration that needs "
               "nothing of main but its database comes before main instead. A task for "
               "upgrades alone stays before main, and what it needs comes ahead of it. Warns, "
               "because none of these is Helm's order.",
           .fix = "Use --event install, then --event upgrade, for Helm's exact order, or accept "
                  "with --move 'Job/NAME=main'.",
           .checks = {{Pass::tasks, checks::sync_phase}, {Pass::review, checks::first_sync}}},
      Rule{.name = "late-task",
           .explanation = "A task waits for another task that comes later, so both hang.",
           .repair = "Moves the other task ahead, and so on along the chain.",
           .fix = "Give the task that is waited for a lower weight.",
           .checks = {{Pass::tasks, checks::late_task}}},
      Rule{.name = "task-order",
           .explanation = "A task has moved to main, and would overtake or race the tasks that "
                          "Helm runs before it.",
           .repair = "Moves those tasks too, and keeps Helm's order among them as far as the "
                     "consumer can follow it.",
           .fix =
               "Make the earlier task a pre hook, or keep it in place with --move 'Job/NAME=post'.",
           .checks = {{Pass::tasks, checks::task_order}}},
      Rule{
          .name = "lost-order",
          .explanation =
              "Helm runs two objects one after the other, and this output does not. Either the "
              "consumer cannot express that order, or keeping it could make the consumer hang.",
          .repair = "Warns, and names the order.",
          .fix =
              "Make each task wait for what it needs, in an init container, and then add --disable "
              "lost-order. kapp and `hookfilter apply` can run the tasks of main in order.",
          .checks = {{Pass::review, checks::lost_order},
                     {Pass::review, checks::lost_delete_order},
                     {Pass::review, checks::lost_callee}}},
      Rule{
          .name = "durable-hook",
          .explanation = "A hook must outlive its event, such as a volume claim or a Secret that a "
                         "workload uses. A reconciler would delete and re-create it at each sync, "
                         "and a pruning tool would delete it at the first upgrade.",
          .repair =
              "Treats it as an ordinary object, no later than its first user; a claim shares "
              "that wave, since it may not bind before. It stays in every later upgrade, "
              "rollback and sync, unless it is an install-only Secret. For Argo CD it stays a "
              "hook if creating it anew does no harm.",
          .fix = "Make it an ordinary object, with helm.sh/resource-policy: keep if it holds data.",
          .checks = {{Pass::contents, checks::carry_durable_hooks},
                     {Pass::contents, checks::keep_durable_hooks},
                     {Pass::needs, checks::place_durable_hooks},
                     {Pass::lifetime, checks::report_durable_hooks}}},
      Rule{
          .name = "install-only",
          .explanation = "Under `sync` an install-only task runs again and a random install-only "
                         "Secret is rotated. Under `upgrade` and `rollback` that Secret is absent, "
                         "so a pruning tool would delete it.",
          .repair = "Creates it once where the consumer can, and warns elsewhere. For Argo CD, "
                    "`--run-once` makes the task an ordinary Job. Leaving out a "
                    "Secret that a workload uses is an error, since either choice can lose a key.",
          .fix = "Make the task safe to repeat, or give the Secret a fixed value; then decide with "
                 "--move 'Kind/NAME=pre' to keep it or =drop to leave it out.",
          .checks = {{Pass::contents, checks::keep_install_secrets},
                     {Pass::contents, checks::keep_watched_tasks},
                     {Pass::lifetime, checks::run_once},
                     {Pass::lifetime, checks::install_only}}},
      Rule{.name = "late-service",
           .explanation = "A task calls a Service of its own chart, such as its database, and a "
                          "first install has that only later. The task hangs or fails.",
           .repair =
               "For `install` and `sync`, moves the Service and its workloads ahead where the "
               "consumer allows it, and warns elsewhere. A mere mention of an address moves "
               "nothing, and `lint` gives a note.",
           .fix =
               "Make the task a post-install hook, run it with main by --move 'Job/NAME=main', or "
               "say what it needs with --needs.",
           .checks = {{Pass::needs, checks::late_service}}},
      Rule{.name = "late-dependency",
           .explanation =
               "A task needs an object that comes later, so it hangs. Likewise, an object "
               "fails before its Namespace, and Kubernetes deletes a token Secret that "
               "precedes its ServiceAccount.",
           .repair = "Moves that object ahead where the consumer allows it, and warns elsewhere.",
           .fix = "Make that object a hook with a lower weight than the task's.",
           .checks_deferred = true,
           .checks = {{Pass::needs, checks::late_needs_of_workloads},
                      {Pass::needs, checks::late_needs_of_the_needed},
                      {Pass::needs, checks::late_accounts_of_tokens},
                      {Pass::review, checks::late_by_request},
                      {Pass::review, checks::late_namespaces},
                      {Pass::review, checks::late_unknown_providers}}},
      Rule{.name = "early-webhook",
           .explanation = "A webhook or an APIService has to accept objects of its own chart, and "
                          "they arrive before its backend is ready.",
           .repair =
               "Puts the webhook after its backend, and those objects after the webhook. What "
               "the backend needs stays with it. Under Helm it warns.",
           .fix = "Make those objects post-install hooks, or put them in a chart of their own.",
           .checks = {{Pass::later, checks::early_webhook}}},
      Rule{
          .name = "late-crd",
          .explanation = "The CRD of a custom resource appears only at run time, from a task, an "
                         "operator or a Subscription. For Helm, so does one among the templates.",
          .repair = "Puts the resource after what creates its CRD, and has Argo CD skip its first "
                    "dry run. Warns for Helm and kapp, which look up each kind before they start.",
          .fix = "Install the CRD first, or put it in the chart's crds/ folder.",
          .checks = {{Pass::later, checks::late_crd}, {Pass::review, checks::crd_among_templates}}},
      Rule{.name = "idle-claim",
           .explanation = "Only a post task mounts an ordinary claim. Many storage classes bind a "
                          "claim only once a Pod uses it, so a consumer that waits hangs.",
           .repair = "Puts the claim in the wave of that task. Under Helm it warns. So it does for "
                     "Argo CD and Flux if only a delete or test hook mounts the claim, or if it is "
                     "a hook that nothing mounts.",
           .fix = "Use a storage class that binds at once, or an ephemeral volume.",
           .checks = {{Pass::later, checks::idle_claim}, {Pass::review, checks::unmounted_claim}}},
      Rule{.name = "unmet-need",
           .explanation =
               "`--needs` or `hookfilter/needs` asks for an order that this event or this "
               "consumer cannot give.",
           .repair = "Warns. Every other need is met, even if this rule is disabled.",
           .fix = "Put the two in different phases with --move.",
           .checks_deferred = true,
           .checks = {{Pass::review, checks::unmet_need}}},
      Rule{.name = "missing-dependency",
           .explanation = "An object needs one that this event leaves out or has already deleted.",
           .repair = "Warns.",
           .fix = "Add this event to the hook events of the missing object, or bring it in with "
                  "--move.",
           .checks_deferred = true,
           .checks = {{Pass::review, checks::missing_dependency}}},
      Rule{.name = "job-ttl",
           .explanation = "`ttlSecondsAfterFinished` removes a Job before a waiting consumer has "
                          "seen its result, and a reconciler re-creates it forever.",
           .repair =
               "Removes it from every Job under `sync` and under a reconciler, and from tasks "
               "for consumers that wait.",
           .fix = "Remove ttlSecondsAfterFinished; a hook can use hook-succeeded instead.",
           .checks_deferred = true,
           .checks = {{Pass::lifetime, checks::job_ttl}}},
      Rule{.name = "early-delete",
           .explanation = "A support hook has `hook-succeeded`. Argo CD before 1.8 deletes it "
                          "before the task that needs it starts; later versions delete it after a "
                          "sync even if a delete hook needs it, and delete every hook before the "
                          "post-delete hooks start. Any version can delete a finished "
                          "task before a workload that polls for it has seen it.",
           .repair =
               "Where the consumer would delete it too early, it is deleted only before it "
               "is created again. What a post-delete task needs, and Argo CD does not create for "
               "it, gets `Delete=false`. Elsewhere the clean-up stays, since such RBAC is often "
               "powerful, and `lint` gives a note.",
           .fix = "Use only before-hook-creation on the hooks that a task or a workload needs.",
           .checks = {{Pass::lifetime, checks::spare_support},
                      {Pass::lifetime, checks::spare_post_delete_support},
                      {Pass::lifetime, checks::spare_watched_tasks}}},
      Rule{.name = "leftover-hook",
           .explanation = "Helm would delete this RBAC or workload after the event, and the "
                          "consumer cannot.",
           .repair = "Names it in a note.",
           .fix = "Delete it after the event, or use `hookfilter apply`, which does.",
           .checks = {{Pass::review, checks::leftover_hook}}},
      Rule{.name = "mesh-sidecar",
           .explanation = "Istio, Linkerd, Kuma or Consul injects a sidecar into a task's Pod. "
                          "Unless it is a native sidecar it never exits, so the task never ends.",
           .repair =
               "Warns if the input shows that injection is on. With `--no-sidecars`, opts the "
               "Pods of every task out.",
           .fix = "Add --no-sidecars. If the task needs the mesh, use native sidecars and --ignore "
                  "'Job/NAME=mesh-sidecar'.",
           .checks_deferred = true,
           .checks = {{Pass::text, checks::mesh_sidecar}}},
      Rule{
          .name = "generate-name",
          .explanation =
              "An object has `generateName` and no name. `kubectl apply` and kustomize "
              "refuse it. Argo CD adds up to 27 characters, which can make a Job's name too long.",
          .repair = "Gives it a stable, unique name from its content. For a hook of Argo CD, "
                    "shortens the prefix if it must.",
          .fix = "Give it a name.",
          .checks_deferred = true,
          .checks = {{Pass::text, checks::generate_name}, {Pass::text, checks::fit_generate_name}}},
      Rule{.name = "immutable-job",
           .explanation = "Applying a changed Job fails with `field is immutable`.",
           .repair =
               "For `upgrade`, `rollback` and `sync`, where the consumer cannot replace it: "
               "adds a hash of the task and its ConfigMaps to its name, within 63 characters, "
               "and rewrites each mention that surely means the task. If one is in doubt, it keeps "
               "the name and warns; under Helm the task then stays a hook.",
           .fix = "Write the mention as job/NAME. If it does not mean the task, add --ignore "
                  "'Kind/NAME=immutable-job' for the object that has it.",
           .checks = {{Pass::text, checks::immutable_job}}},
      Rule{
          .name = "immutable-hook",
          .explanation = "Helm deletes a hook before it creates it again. A consumer that updates "
                         "it instead fails if an immutable field has changed.",
          .repair =
              "Has kapp and Flux replace support, and the ConfigMaps and Secrets among the durable "
              "hooks, when an update is refused. Elsewhere it warns about `immutable: true`.",
          .fix = "Remove `immutable: true`, or put a hash of the content in the name.",
          .checks = {{Pass::text, checks::immutable_hook}}},
      Rule{
          .name = "skipped-task",
          .explanation = "kapp waits only for what changes. So repeating a failed deploy goes past "
                         "the failed task, and a change to a task's script alone does not run it.",
          .repair = "Has each deploy run a task that has failed, and wait for one that still runs. "
                    "A task that has succeeded runs again when it or one of its ConfigMaps "
                    "changes, unless it is for the install only. Dropped objects go only after the "
                    "pre-upgrade tasks. `lint` gives a note.",
          .fix = "Delete the failed Job before you deploy again.",
          .checks = {{Pass::text, checks::skipped_task}}},
      Rule{.name = "early-prune",
           .explanation =
               "Argo CD prunes in the reverse order of the sync waves, among its applies. Once an "
               "ordinary object has a negative wave, a dropped database can be deleted before its "
               "backup task runs, and a dropped claim while it is mounted.",
           .repair = "Adds the sync option `PruneLast=true` to every ordinary object.",
           .fix = "Set the sync option PruneLast=true on the Application, and then add --disable "
                  "early-prune.",
           .checks = {{Pass::text, checks::early_prune}}},
      Rule{.name = "unsynced-hook",
           .explanation = "Argo CD does not compare hooks with the cluster, so a change to a hook "
                          "alone starts no auto-sync.",
           .repair = "`lint` gives a note. It is a warning if a release has nothing but hooks.",
           .fix = "Sync by hand after such a change.",
           .checks = {{Pass::review, checks::unsynced_hook}}},
      Rule{.name = "ordinary-job",
           .explanation =
               "A Job that is no hook fails with `field is immutable` once it changes. If "
               "its name ends in a date or a random part, each sync runs it again.",
           .repair = "Has kapp, Flux and `apply` replace it when it changes. Warns elsewhere, and "
                     "about such a name. It never renames the Job.",
           .fix = "Make it a task with --role 'Job/NAME=task'.",
           .checks = {{Pass::text, checks::changed_job}}},
      Rule{.name = "unawaited-task",
           .explanation =
               "A task is of a custom kind, such as a Workflow, and kapp goes on as soon "
               "as it has created it.",
           .repair = "Warns.",
           .fix = "Give kapp a wait rule for that kind, and then add --disable unawaited-task.",
           .checks = {{Pass::review, checks::unawaited_task}}},
      Rule{.name = "author-wave",
           .explanation = "The chart gives an object an Argo CD sync wave that contradicts the "
                          "plan, such as a wave after that of a task which needs the object.",
           .repair = "Writes the sync wave that the plan needs. If this rule is disabled, no other "
                     "rule moves an object that has a sync wave.",
           .fix = "Correct the sync wave in the chart, or keep the object in place with --move.",
           .checks = {{Pass::text, checks::author_wave}}},
      Rule{.name = "duplicate-object",
           .explanation = "Two objects share an identity and differ, or a task runs both before "
                          "and after main. One stream holds each identity once.",
           .repair = "Warns, and keeps one at the earlier place: the ordinary one, else the last "
                     "of that phase. If a post hook replaces an ordinary object for good, the "
                     "hook's version is kept.",
           .fix = "Give each its own name, or use `hookfilter split` or `hookfilter apply`, which "
                  "run a hook in both phases.",
           .checks = {{Pass::review, checks::duplicate_object}}},
      Rule{.name = "unsupported-hook",
           .explanation = "The consumer is given a delete hook that it will not run.",
           .repair = "Warns.",
           .fix = "Upgrade the consumer, or run `hookfilter --only pre-delete` or post-delete "
                  "yourself.",
           .checks = {{Pass::review, checks::unsupported_hook}}},
      Rule{.name = "foreign-namespace",
           .explanation = "The consumer applies everything to one namespace, and an object names "
                          "another. It would be rejected forever.",
           .repair = "Warns once, with the number of such objects.",
           .fix = "Render the chart for the consumer's namespace.",
           .checks = {{Pass::review, checks::foreign_namespace}}},
      Rule{.name = "delete-hook",
           .explanation = "Applied unfiltered, this render would create a delete hook at install.",
           .repair = "Never makes it an ordinary object; `lint` gives a note.",
           .fix = "Pipe the render through hookfilter before applying it.",
           .checks = {{Pass::review, checks::delete_hook}}},
  };
  return table;
}

}  // namespace hookfilter
