#include "rules/rule.hpp"

namespace hookfilter {

std::span<const Rule> rules() {
  static const std::array table{
      Rule{.name = "unknown-event",
           .explanation = "A hook lists an event that does not exist, such as `post-upgarde`. Helm "
                          "drops the whole object.",
           .repair = "Leaves it out as Helm does, and suggests the nearest event.",
           .fix = "Correct the event's name."},
      Rule{.name = "bad-weight",
           .explanation = "A hook's weight is not a decimal integer, so it may run out of order.",
           .repair = "Warns, and reads it as 0, as Helm does.",
           .fix = R"(Use a quoted integer, such as "-5".)",
           .checks_deferred = true},
      Rule{.name = "bad-policy",
           .explanation = "A hook has a delete policy that does not exist. Helm ignores it, and no "
                          "longer applies the default, `before-hook-creation`.",
           .repair = "Warns, and reads it as Helm does.",
           .fix = "Use before-hook-creation, hook-succeeded or hook-failed.",
           .checks_deferred = true},
      Rule{
          .name = "unsafe-move",
          .explanation =
              "`--move` asks Helm to create a Namespace, a CRD, a claim or a volume before or "
              "after the ordinary objects. Only a hook can be there, and Helm deletes a hook "
              "before it runs it again. It also deletes an ordinary object that has become a hook.",
          .repair = "Does not make the move, and stops with an error.",
          .fix = "Move it to main, or create it yourself and leave it out with --move "
                 "'Kind/NAME=drop'. If a release has it already, first annotate the live object "
                 "with helm.sh/resource-policy=keep."},
      Rule{.name = "data-hook",
           .explanation = "A Namespace, a claim, a volume or a database is a hook. Helm deletes a "
                          "hook before it runs it again, so each upgrade destroys what it holds. "
                          "The same is assumed of a custom kind that hookfilter does not know.",
           .repair = "Warns, under Helm. For the other tools `durable-hook` repairs it.",
           .fix = "Make it an ordinary object with helm.sh/resource-policy: keep. If a pre hook "
                  "needs it, take it out of the chart instead, and create it before the install."},
      Rule{.name = "wait-deadlock",
           .explanation =
               "The workloads and a post-install task wait for each other. The workloads need the "
               "task, such as a migration, to become ready. A tool that waits, such as Argo CD or "
               "`helm --wait`, starts the task only once they are ready.",
           .repair = "Runs the task together with the workloads that wait for it, much as Helm "
                     "does without `--wait`. The finding quotes its evidence, or says that it is a "
                     "guess. A weak guess only warns, and so does a circle of waits.",
           .fix = "Make the task an ordinary Job whose name ends in a hash of its content. With "
                  "the filter, --move 'Job/NAME=main' accepts the repair, and --move "
                  "'Job/NAME=post' says that the workloads do not need the task."},
      Rule{.name = "sync-phase",
           .explanation = "A task depends on whether this is an install or an upgrade, and a tool "
                          "that syncs cannot tell. It is, say, both `post-install` and "
                          "`pre-upgrade`. Or it is only `pre-upgrade`, and needs something that "
                          "the install creates. The first sync would hang.",
           .repair = "A task of two phases runs with the ordinary objects. Under Argo CD, a "
                     "migration that needs nothing but its database runs before them instead. A "
                     "task for upgrades alone stays early, and what it needs comes before it. "
                     "There is a warning, because none of these is Helm's order.",
           .fix = "Give the task the same phase for install and upgrade, or run it with the "
                  "ordinary objects by --move 'Job/NAME=main'. For Helm's exact order, use --event "
                  "install once, and --event upgrade from then on."},
      Rule{.name = "late-task",
           .explanation = "A task or a workload waits for a Job that comes later, so both hang.",
           .repair = "Moves that Job ahead, with all that it needs.",
           .fix = "Give the awaited task a lower weight than the one that waits."},
      Rule{
          .name = "task-order",
          .explanation = "A repair runs a task earlier, with the ordinary objects. It would then "
                         "overtake the tasks that Helm runs before it.",
          .repair = "Moves those tasks too, and what they may call. It keeps Helm's order among "
                    "them as far as the tool can follow it.",
          .fix =
              "Make the earlier task a pre hook, or keep it in place with --move 'Job/NAME=post'."},
      Rule{
          .name = "lost-order",
          .explanation =
              "Helm runs two objects one after the other, and this output does not. Either the "
              "tool cannot express that order, or keeping it could make the tool hang.",
          .repair = "Warns, and names the order.",
          .fix =
              "Make each task wait for what it needs, in an init container, and then add --disable "
              "lost-order. kapp and `hookfilter apply` can keep the order by themselves.",
          .checks_deferred = true},
      Rule{
          .name = "durable-hook",
          .explanation =
              "A hook has to outlive its event, such as a volume claim, or a Secret that a "
              "Deployment uses. A tool that syncs would delete it and create it again each time. A "
              "tool that prunes would delete it at the first upgrade.",
          .repair = "Treats it as an ordinary object, which comes no later than its first user. A "
                    "claim comes together with that user, since it may not bind before. It stays "
                    "in every later upgrade, rollback and sync, unless it is a Secret for the "
                    "install only. Under Argo CD it stays a hook if creating it anew does no harm.",
          .fix = "Make it an ordinary object, with helm.sh/resource-policy: keep if it holds data. "
                 "If a pre task needs it too, use the filter with --role 'Kind/NAME=durable'."},
      Rule{.name = "install-only",
           .explanation =
               "A hook is meant for the install only, but later runs meet it too. A sync runs such "
               "a task again, and gives such a Secret a new random value. An upgrade or a rollback "
               "leaves the Secret out, so a tool that prunes would delete it.",
           .repair = "Creates it once where the tool can, and warns elsewhere. For Argo CD the "
                     "task becomes "
                     "an ordinary Job, unless it looks safe to repeat. If an upgrade would leave "
                     "out a Secret that a "
                     "workload uses, it stops with an error, since either choice can lose a key.",
           .fix = "Make it safe to repeat, and add the upgrade event to its helm.sh/hook. A Secret "
                  "is safe once its value is fixed. Or leave it out after the install, with --move "
                  "'Kind/NAME=drop'."},
      Rule{
          .name = "late-service",
          .explanation = "A task calls a Service of its own chart, such as its database, and a "
                         "first install creates that only after the task. The task hangs or fails.",
          .repair = "For `install` and `sync`, moves the Service and its workloads ahead where the "
                    "tool allows it, and warns elsewhere. If the task only has the address, and "
                    "shows no sign of calling it, nothing moves and `lint` gives a note.",
          .fix = "Make the task a post-install hook, or run it with the ordinary objects by --move "
                 "'Job/NAME=main'."},
      Rule{.name = "late-dependency",
           .explanation =
               "A task needs an object that comes later, such as its ServiceAccount, so it hangs. "
               "The same goes for an object that comes before its Namespace. Kubernetes also "
               "deletes a token Secret that comes before its ServiceAccount.",
           .repair = "Moves that object ahead where the tool allows it, with all that it needs, "
                     "and warns elsewhere. An upgrade finds the ordinary objects of the last "
                     "version, so those stay.",
           .fix = "Give the task that object, or a copy of it, as a hook with a lower weight than "
                  "its own. Never do that with a Namespace, a claim or anything else that holds "
                  "data, since Helm deletes hooks.",
           .checks_deferred = true},
      Rule{.name = "early-webhook",
           .explanation = "A webhook or an APIService has to accept objects of its own chart, and "
                          "they arrive before the workload behind it is ready. A mutating webhook "
                          "counts even if it may fail, since they would get in unchanged.",
           .repair = "Puts the webhook after that workload, and those objects after the webhook. "
                     "Under Helm it warns.",
           .fix = "Put those objects in a chart of their own. Those that hold no data can be "
                  "post-install hooks instead."},
      Rule{.name = "late-crd",
           .explanation =
               "The CRD of a custom resource appears only at run time, from a task, an operator or "
               "a Subscription. For Helm, a CRD among the templates is too late as well.",
           .repair = "Puts the resource after what creates its CRD, and has Argo CD skip its first "
                     "dry run. Warns for Helm and kapp, which look up each kind before they start.",
           .fix = "Put the CRD in the chart's crds/ folder, and render with --include-crds. If you "
                  "install it beforehand, add --ignore 'Kind/NAME=late-crd'."},
      Rule{
          .name = "idle-claim",
          .explanation = "Only a post task mounts an ordinary claim. Many storage classes bind a "
                         "claim only once a Pod uses it, so a tool that waits for the claim hangs.",
          .repair = "Puts the claim in the wave of that task. Under Helm it warns. For Argo CD "
                    "it also warns if only a delete or test hook mounts the claim, or if the "
                    "claim is a hook that nothing mounts.",
          .fix = "Give the task an ephemeral volume instead. If your storage class binds claims at "
                 "once, add --ignore 'Kind/NAME=idle-claim'."},
      Rule{.name = "unmet-need",
           .explanation = "`--needs` or `hookfilter/needs` asks for an order that this event or "
                          "this tool cannot give.",
           .repair = "Warns. Every other need is met, even if this rule is disabled.",
           .fix = "Put the two objects in different phases with --move, or remove the need.",
           .checks_deferred = true},
      Rule{.name = "missing-dependency",
           .explanation =
               "An object needs another that is not in the cluster at that moment. For example, a "
               "post-delete task needs a ServiceAccount that the delete has already removed.",
           .repair = "Warns.",
           .fix = "Make the missing object, or a copy of it, a hook of this event too. Never do "
                  "that with a claim or anything else that holds data, since Helm deletes hooks.",
           .checks_deferred = true},
      Rule{.name = "job-ttl",
           .explanation = "`ttlSecondsAfterFinished` removes a finished Job, as `ttlStrategy` does "
                          "a Workflow. A tool "
                          "that waits may then never see the result, and a tool that syncs creates "
                          "the Job again and again.",
           .repair = "Removes the TTL from every Job under `sync`, Argo CD, kapp and Flux, and "
                     "from tasks for other tools that wait. Argo CD then replaces an ordinary Job "
                     "when it changes.",
           .fix = "Remove ttlSecondsAfterFinished; a hook can use hook-succeeded instead.",
           .checks_deferred = true},
      Rule{.name = "early-delete",
           .explanation = "A hook is deleted while something still needs it. Argo CD deletes a "
                          "hook with `hook-succeeded` after the sync, even if a delete hook needs "
                          "it. Before version 1.8 it did so before the task had started. It also "
                          "deletes every hook before the post-delete hooks start, and can delete a "
                          "finished task before a workload that waits for it has seen it. Helm and "
                          "`apply` delete a resource such as an ExternalSecret after its phase, "
                          "and its Secret goes with it.",
           .repair = "Where the tool would delete the hook too early, it is deleted only before it "
                     "is created again. What a post-delete task needs gets `Delete=false`, unless "
                     "Argo CD creates it for that task. Elsewhere the clean-up stays, since a "
                     "task's RBAC is often powerful.",
           .fix = "Use only before-hook-creation on the hooks that a task or a workload needs. Add "
                  "post-delete to the events of what a post-delete task needs, unless that holds "
                  "data.",
           .checks_deferred = true},
      Rule{.name = "held-claim",
           .explanation =
               "The Pod of a finished task keeps its claim from being deleted. Argo CD prunes no "
               "hook, so a later prune or the deletion of the application can hang.",
           .repair = "Has Argo CD delete the task once the sync has succeeded, unless something "
                     "waits to see it.",
           .fix = "Add hook-succeeded to its delete policy."},
      Rule{.name = "stranded-resource",
           .explanation =
               "A custom resource and its operator are in one release. Flux deletes both "
               "at once, and nothing is then left to remove the resource's finalizer.",
           .repair = "Warns, once for each API group.",
           .fix = "Put the resource in a release of its own. Or remove it one commit before the "
                  "rest, and add --disable stranded-resource."},
      Rule{.name = "leftover-hook",
           .explanation =
               "Helm would delete this RBAC or workload after the event, and the tool cannot.",
           .repair = "Names it in a note.",
           .fix = "Use `hookfilter apply`, which deletes it. Or delete it yourself after the "
                  "event, and add --disable leftover-hook."},
      Rule{.name = "mesh-sidecar",
           .explanation = "Istio, Linkerd, Consul or Vault injects a sidecar into a task's Pod. "
                          "Unless it is a native sidecar it never exits, so the task never ends.",
           .repair = "Warns if the input shows that injection is on. With `--no-sidecars`, turns "
                     "every service mesh off for the Pods of every task.",
           .fix = "Add --no-sidecars. If the task needs the mesh, use native sidecars and --ignore "
                  "'Job/NAME=mesh-sidecar'.",
           .checks_deferred = true},
      Rule{.name = "generate-name",
           .explanation =
               "An object has `generateName` and no name. `kubectl apply` and kustomize "
               "refuse it. Argo CD adds up to 27 characters, which can make a Job's name too long.",
           .repair = "Gives it a name with a hash of its content. For a hook of Argo CD, shortens "
                     "the prefix if it must.",
           .fix = "Give it a name.",
           .checks_deferred = true},
      Rule{.name = "immutable-job",
           .explanation =
               "Applying a changed Job over its old self fails with `field is immutable`.",
           .repair = "For `upgrade`, `rollback` and `sync`, where the tool cannot replace the "
                     "task, adds a hash of the task and its ConfigMaps to its name. References to "
                     "the task get the new name. If one is in doubt, the task keeps its name and "
                     "there is a warning. Under Helm it then stays a hook.",
           .fix = "Add before-hook-creation to its delete policy. If the finding names an object "
                  "that may refer to the task, write that reference as job/NAME, or annotate that "
                  "object with hookfilter/ignore: immutable-job."},
      Rule{.name = "immutable-hook",
           .explanation = "Helm deletes a hook before it creates it again. A tool that updates it "
                          "instead fails if an immutable field has changed.",
           .repair = "When an update is refused, has kapp and Flux replace a support hook, or a "
                     "durable ConfigMap with `immutable: true`. A durable Secret is never "
                     "replaced. Where nothing is, it warns about `immutable: true`.",
           .fix = "Remove `immutable: true`. Or put a hash of the content in the name, and add "
                  "--ignore 'Kind/NAME=immutable-hook'."},
      Rule{.name = "filled-value",
           .explanation = "A task or a workload writes values to a Secret or a ConfigMap of the "
                          "chart. At its next reconcile, Flux removes what kubectl has written, "
                          "and resets each value that the chart leaves empty.",
           .repair = "Has Flux leave the keys that others add. An object whose values are all "
                     "empty is created once. Of any other, an empty key that the writer names is "
                     "left out, unless a Pod cannot start without that key.",
           .fix = "Leave the object out of the chart, and have the task create it."},
      Rule{
          .name = "skipped-task",
          .explanation = "kapp waits only for what changes. So repeating a failed deploy goes past "
                         "the failed task, and a change to a task's script alone does not run it.",
          .repair = "Has each deploy run a task that has failed, and wait for one that still runs. "
                    "A task that has succeeded runs again when it or one of its ConfigMaps "
                    "changes, unless it is for the install only. Dropped objects go only after the "
                    "pre-upgrade tasks. `lint` gives a note.",
          .fix = "Use the filter with -t kapp, or delete a failed Job before you deploy again. "
                 "Then add --disable skipped-task to lint."},
      Rule{.name = "early-prune",
           .explanation = "Argo CD can prune too early once an ordinary object has a negative sync "
                          "wave. A dropped database can then be deleted before its backup task "
                          "runs, and a dropped claim while it is mounted.",
           .repair = "Adds the sync option `PruneLast=true` to the ordinary objects, except a "
                     "resource that has to go before its operator. An ordinary Job and what it "
                     "uses always get it, in case they become hooks.",
           .fix = "Give the objects that have to outlast a task the sync option PruneLast=true, "
                  "and then add --disable early-prune."},
      Rule{.name = "unsynced-hook",
           .explanation = "Argo CD does not compare hooks with the cluster, so a change to a hook "
                          "alone starts no auto-sync.",
           .repair = "Puts a checksum of the hooks on one ordinary object. Warns if a release has "
                     "nothing but hooks.",
           .fix = "Sync by hand after such a change, and add --disable unsynced-hook."},
      Rule{.name = "large-object",
           .explanation = "A client-side apply copies an object into an annotation, which holds at "
                          "most 256 KiB. Argo CD then fails with `Too long`.",
           .repair = "Adds the sync option `ServerSideApply=true`. Warns before Argo CD 2.5.",
           .fix = "Give the object the sync option ServerSideApply=true, or Replace=true."},
      Rule{.name = "ordinary-job",
           .explanation =
               "A Job that is no hook fails with `field is immutable` once it changes. If "
               "its name ends in a date or a random part, each sync runs it again.",
           .repair = "Has kapp, Flux and `apply` replace it when it changes. Warns elsewhere, and "
                     "about such a name. It never renames the Job.",
           .fix = "End its name in a hash of its content, or use the filter with --role "
                  "'Job/NAME=task'."},
      Rule{.name = "unawaited-task",
           .explanation =
               "A task is of a custom kind, such as a Workflow, and kapp goes on as soon "
               "as it has created it.",
           .repair = "Warns.",
           .fix = "Give kapp a wait rule for that kind, and then add --disable unawaited-task."},
      Rule{.name = "author-wave",
           .explanation =
               "The chart gives an object an Argo CD sync wave that is too early or too late. For "
               "example, a ConfigMap has a later wave than the task that needs it.",
           .repair = "Writes the sync wave that the plan needs. If this rule is disabled, no other "
                     "rule moves an object that has a sync wave.",
           .fix = "Correct the sync wave in the chart. To keep it as it is, add --ignore "
                  "'Kind/NAME=author-wave'."},
      Rule{.name = "duplicate-object",
           .explanation =
               "Two different objects have the same kind, namespace and name, or a task runs both "
               "before and after the ordinary objects. One stream can hold each object only once.",
           .repair = "Warns, and keeps one, at the earlier place. That is the ordinary object if "
                     "there is one, and else the last of that phase. If a post hook replaces an "
                     "ordinary object for good, the hook's version is kept.",
           .fix = "Give each its own name, or use `hookfilter split` or `hookfilter apply`, which "
                  "run a hook in both phases."},
      Rule{.name = "unsupported-hook",
           .explanation = "This version of the tool will not run a delete hook that it is given.",
           .repair = "Warns.",
           .fix = "Upgrade the tool, and say so with --argocd-version. Or run `hookfilter --only "
                  "pre-delete` or post-delete yourself, and add --disable unsupported-hook."},
      Rule{.name = "foreign-namespace",
           .explanation = "The tool applies everything to one namespace, and an object names "
                          "another. It would be rejected forever.",
           .repair = "Warns once, with the number of such objects.",
           .fix = "Render the chart for the tool's namespace."},
      Rule{.name = "delete-hook",
           .explanation =
               "A delete hook would run at install if this render were applied unfiltered.",
           .repair = "Never makes it an ordinary object. `lint` gives a note.",
           .fix = "Pipe the render through hookfilter before applying it."},
  };
  return table;
}

}  // namespace hookfilter
