#include <algorithm>
#include <array>

#include "rules/rule.hpp"

namespace hookfilter {

std::span<const Rule> rules() {
  static const std::array table{
      Rule{.name = "unknown-event",
           .explanation = "A hook lists an event that does not exist, such as `post-upgarde`. Helm "
                          "drops the whole object.",
           .repair = "Leaves it out as Helm does, and suggests the nearest event.",
           .fixes = {"Correct the event's name in the chart."}},
      Rule{.name = "bad-weight",
           .explanation = "A hook's weight is not a decimal integer, so it may run out of order.",
           .repair = "Warns, and reads it as 0, as Helm does.",
           .fixes = {"In the chart, use a quoted integer, such as \"-5\".",
                     "If 0 will do: --ignore 'Kind/NAME=bad-weight'"},
           .checks_deferred = true},
      Rule{.name = "bad-policy",
           .explanation = "A hook has a delete policy that does not exist. Helm ignores it, and no "
                          "longer applies the default.",
           .repair = "Warns, and reads it as Helm does.",
           .fixes = {"Use before-hook-creation, hook-succeeded or hook-failed."},
           .checks_deferred = true},
      Rule{.name = "repeated-key",
           .explanation = "A mapping has one key twice. kubectl takes the last value, but "
                          "kustomize and Flux fail.",
           .repair = "Writes only the last.",
           .brief = "wrote each key of {} once, with its last value",
           .fixes = {"Remove the earlier one from the chart."},
           .checks_deferred = true},
      Rule{.name = "unsafe-move",
           .explanation = "`--move` would make Helm treat an object with data as a hook, which the "
                          "next upgrade deletes.",
           .repair = "Stops with an error.",
           .fixes = {"Move it to main, or create it yourself and leave it out."}},
      Rule{
          .name = "data-hook",
          .explanation =
              "An object that may hold data is a hook, so Helm deletes it before it runs it again.",
          .repair = "Warns under Helm. Elsewhere `durable-hook` repairs it.",
          .fixes = {"Make it an ordinary object with helm.sh/resource-policy: keep. If a pre hook "
                    "needs it, create it outside the chart."}},
      Rule{.name = "wait-deadlock",
           .explanation = "The workloads need a post-install task, such as a migration, to become "
                          "ready. A target that waits starts the task only once they are ready.",
           .repair = "Runs the task together with those workloads. A weak guess only warns, and so "
                     "does a circle of waits.",
           .brief = "made {} run in time for the workloads",
           .fixes =
               {"In the chart, make it an ordinary Job whose name ends in a hash of its content.",
                "To run it with the workloads: --move 'Kind/NAME=main'"}},
      Rule{.name = "sync-phase",
           .explanation = "A sync cannot tell an install from an upgrade. So the first sync runs a "
                          "`pre-upgrade` task before what it needs exists, and a task that is both "
                          "`post-install` and `pre-upgrade` can have only one place.",
           .repair = "Puts first what the former needs, and runs the latter with the ordinary "
                     "objects. Warns if an upgrade then differs from Helm's in a way that matters.",
           .brief = "ordered {} to suit both an install and an upgrade",
           .fixes = {"In the chart, give the task the same phase for install and upgrade."}},
      Rule{
          .name = "late-task",
          .explanation = "A task or a workload waits for a Job that comes later, so both hang.",
          .repair = "Moves that Job ahead, with all that it needs.",
          .brief = "put first the Jobs that {} would wait for",
          .fixes = {"In the chart, give the awaited task a lower weight than the one that waits."}},
      Rule{.name = "task-order",
           .explanation = "A task that a repair runs earlier would overtake the tasks that Helm "
                          "runs before it.",
           .repair = "Moves those tasks too, and what they may call.",
           .brief = "kept Helm's order around {}",
           .fixes = {"In the chart, make the earlier task a pre hook."}},
      Rule{.name = "lost-order",
           .explanation = "Helm runs two objects one after the other, and the target cannot do so "
                          "without a risk of hanging.",
           .repair = "Warns, and names the order.",
           .fixes = {"Deploy with kapp or `hookfilter apply`, or have an init container wait for "
                     "the earlier Job.",
                     "If the order does not matter: --ignore 'Kind/NAME=lost-order'"},
           .checks_deferred = true},
      Rule{.name = "durable-hook",
           .explanation =
               "A hook has to outlive its event, such as a claim, or a Secret that a Deployment "
               "uses. A sync would create it anew, and an upgrade would prune it.",
           .repair = "Keeps it in every later output as an ordinary object, no later than its "
                     "first user. Under Argo CD it stays a hook if that does no harm.",
           .brief = "kept {} from being deleted",
           .fixes = {"In the chart, make it an ordinary object, with helm.sh/resource-policy: keep "
                     "if it holds data.",
                     "If a pre task needs it too: --role 'Kind/NAME=durable'"}},
      Rule{
          .name = "install-only",
          .explanation =
              "A hook is meant for the install only. A sync runs such a task again, and gives such "
              "a Secret a new random value. An upgrade leaves the Secret out, so it may be pruned.",
          .repair = "Creates it once where the target can, and warns elsewhere. Stops with an "
                    "error if an upgrade would leave out a Secret that a workload uses.",
          .brief = "kept later runs from applying {} again unchanged",
          .fixes = {"In the chart, make it safe to repeat, and add the upgrade event to its "
                    "helm.sh/hook."}},
      Rule{.name = "late-service",
           .explanation = "A task calls a Service of its own chart, such as its database, which a "
                          "first install creates only later.",
           .repair = "For `install` and `sync`, moves the Service and its workloads ahead. Under "
                     "Helm it warns.",
           .brief = "put first the Services that {} would call",
           .fixes = {"In the chart, make it a post-install hook.",
                     "If it does not call that at an install: --ignore 'Kind/NAME=late-service'"}},
      Rule{.name = "late-dependency",
           .explanation = "An object needs another that comes later, such as its ServiceAccount or "
                          "its Namespace.",
           .repair = "Moves that object ahead where the target allows it, and warns elsewhere.",
           .brief = "put first what {} would wait for",
           .fixes = {"In the chart, give it a copy of that object as an earlier hook. If that is a "
                     "Namespace or holds data, create it outside the chart instead, since Helm "
                     "deletes hooks."},
           .checks_deferred = true},
      Rule{.name = "early-webhook",
           .explanation = "Objects arrive before the workload behind their chart's webhook or "
                          "APIService is ready. They are refused, or get in unchanged.",
           .repair = "Puts the webhook after that workload, and the objects after the webhook. "
                     "Under Helm it warns.",
           .brief = "made {} wait for the workload behind a webhook",
           .fixes = {"Put those objects in a chart of their own.",
                     "If the webhook is running already: --ignore 'Kind/NAME=early-webhook'"}},
      Rule{.name = "late-crd",
           .explanation = "The CRD of a custom resource appears only at run time. For Helm, a CRD "
                          "among the templates is too late as well.",
           .repair = "Puts the resource after what creates its CRD. Warns for Helm and kapp, which "
                     "look up each kind first.",
           .brief = "made {} wait for the CRD",
           .fixes = {"Put the CRD in the chart's crds/ folder, and render with --include-crds.",
                     "If you install the CRD beforehand: --ignore 'Kind/NAME=late-crd'"}},
      Rule{
          .name = "idle-claim",
          .explanation = "Many storage classes bind a claim only once a Pod mounts it. If only a "
                         "later hook does, a target that waits for the claim hangs.",
          .repair = "Puts the claim in the wave of that task where it can, and warns elsewhere.",
          .brief = "moved {} to where a Pod will mount the claim",
          .fixes = {"In the chart, give the task an ephemeral volume instead.",
                    "If your storage class binds claims at once: --ignore 'Kind/NAME=idle-claim'"}},
      Rule{.name = "unmet-need",
           .explanation = "`--needs` or `hookfilter/needs` asks for an order that this event or "
                          "target cannot give.",
           .repair = "Warns. Every other need is met, even if this rule is disabled.",
           .fixes = {"Put the two objects in different phases, or remove the need."},
           .checks_deferred = true},
      Rule{.name = "missing-dependency",
           .explanation = "An object needs another that is not in the cluster at that moment, as a "
                          "post-delete task needs an ordinary ServiceAccount.",
           .repair = "Warns. What you drop with `--move` is taken to exist, unless it is a Job.",
           .fixes = {"Make the missing object, or a copy of it, a hook of this event too, unless "
                     "it holds data."},
           .checks_deferred = true},
      Rule{.name = "job-ttl",
           .explanation = "A TTL removes a finished Job or Workflow. A target that waits may then "
                          "never see the result, and one that syncs runs the Job again and again.",
           .repair = "Removes the TTL wherever that can happen.",
           .brief = "removed the TTL of {}",
           .fixes = {"Remove the TTL from the chart; a hook can use hook-succeeded instead."},
           .checks_deferred = true},
      Rule{.name = "early-delete",
           .explanation = "A hook is deleted while a task or a workload still needs it, because of "
                          "`hook-succeeded` or because Argo CD deletes the application.",
           .repair = "Keeps it until it is created again. What a post-delete task needs stays "
                     "behind under Argo CD.",
           .brief = "kept {} from being deleted too early",
           .fixes = {"In the chart, give it only the policy before-hook-creation. If a post-delete "
                     "task needs it, add that event too, unless it holds data."},
           .checks_deferred = true},
      Rule{
          .name = "held-claim",
          .explanation = "The Pod of a finished task keeps its claim from being deleted, and Argo "
                         "CD prunes no hook.",
          .repair = "Has Argo CD delete the task after the sync, unless something waits to see it.",
          .fixes = {"Add hook-succeeded to its delete policy."}},
      Rule{.name = "stranded-resource",
           .explanation = "Flux deletes a custom resource together with its operator, and nothing "
                          "is left to remove its finalizer.",
           .repair = "Warns.",
           .fixes = {"Put the resource in a release of its own."}},
      Rule{.name = "leftover-hook",
           .explanation =
               "Helm would delete this RBAC or workload after the event, and the target cannot.",
           .repair = "Names it in the summary.",
           .fixes = {"Use `hookfilter apply`, which deletes it.",
                     "If you delete it yourself: --disable leftover-hook"}},
      Rule{.name = "mesh-sidecar",
           .explanation = "A service mesh or Vault injects a sidecar into a task's Pod. Unless it "
                          "is a native sidecar, the task never ends.",
           .repair = "Warns. With `--no-sidecars`, turns the meshes off for every task.",
           .brief = "turned the sidecars off for {}",
           .fixes = {"Use native sidecars, or turn injection off for the task's Pod."},
           .checks_deferred = true},
      Rule{.name = "generate-name",
           .explanation = "An object has only `generateName`, which `kubectl apply` and kustomize "
                          "refuse. Argo CD can make too long a name of it.",
           .repair = "Names it after its content, or shortens the prefix for Argo CD.",
           .brief = "gave {} a name that works",
           .fixes = {"Give it a name in the chart."},
           .checks_deferred = true},
      Rule{.name = "immutable-job",
           .explanation =
               "Applying a changed task over its old self fails with `field is immutable`.",
           .repair = "Adds a hash of its content to its name, where the target cannot replace it. "
                     "Warns if a reference to the old name is in doubt.",
           .brief = "put a hash of the content in the name of {}",
           .fixes = {"Add before-hook-creation to its delete policy."}},
      Rule{.name = "immutable-hook",
           .explanation = "Helm deletes a hook before it creates it again. A target that updates "
                          "it instead fails if an immutable field has changed.",
           .repair = "Has kapp and Flux replace a support hook or a durable ConfigMap, but never a "
                     "durable Secret. Warns elsewhere.",
           .brief = "allowed {} to be replaced after a change",
           .fixes = {"Remove `immutable: true` from the chart.",
                     "If it never changes under one name: --ignore 'Kind/NAME=immutable-hook'"}},
      Rule{.name = "filled-value",
           .explanation = "A task or a workload writes values to a Secret or a ConfigMap of the "
                          "chart, and Flux resets them.",
           .repair = "Has Flux keep the keys that others add, and create an object once if all its "
                     "values are empty. Warns if a Pod needs an empty key to start.",
           .brief = "kept the values that the cluster writes to {}",
           .fixes = {"Leave the object out of the chart, and have the task create it."}},
      Rule{.name = "skipped-task",
           .explanation =
               "kapp waits only for what changes, so a repeated deploy goes past a failed task.",
           .repair = "Has each deploy run a task until it has succeeded.",
           .fixes =
               {"Use the filter with -t kapp, or delete a failed Job before you deploy again."}},
      Rule{.name = "early-prune",
           .explanation =
               "Argo CD prunes in the reverse order of the sync waves. Once an object has moved to "
               "another wave, a dropped database can be deleted before its backup task runs.",
           .repair = "Adds the sync option `PruneLast=true` to the ordinary objects.",
           .brief = "had Argo CD prune last, to suit the new sync wave of {}",
           .fixes = {"Nothing is needed, since only the filter's order causes this."}},
      Rule{.name = "unsynced-hook",
           .explanation = "Argo CD does not compare hooks with the cluster, so a change to a hook "
                          "alone starts no auto-sync.",
           .repair = "Puts a checksum of the hooks on one ordinary object. Warns if there is none.",
           .fixes = {"If you sync by hand after such a change: --disable unsynced-hook"}},
      Rule{.name = "large-object",
           .explanation = "A client-side apply copies an object into an annotation of at most 256 "
                          "KiB. Argo CD then fails with `Too long`.",
           .repair = "Adds the sync option `ServerSideApply=true`. Warns before Argo CD 2.5.",
           .brief = "turned on server-side apply for {}",
           .fixes = {"Give the object the sync option ServerSideApply=true, or Replace=true."}},
      Rule{.name = "ordinary-job",
           .explanation = "A Job that is no hook fails with `field is immutable` once it changes. "
                          "If its name ends in a date or a random part, each sync runs it again.",
           .repair =
               "Has kapp, Flux and `apply` replace it. Warns elsewhere, and about such a name.",
           .brief = "allowed {} to be replaced after a change",
           .fixes = {"In the chart, end its name in a hash of its content."}},
      Rule{.name = "unawaited-task",
           .explanation = "kapp does not wait for a task of a custom kind, such as a Workflow.",
           .repair = "Warns.",
           .fixes = {"Once kapp's config has a wait rule for that kind: --ignore "
                     "'Kind/NAME=unawaited-task'"}},
      Rule{.name = "author-wave",
           .explanation =
               "The chart gives an object an Argo CD sync wave that is too early or too late.",
           .repair = "Writes the sync wave that the plan needs. Without this rule, no object that "
                     "has a sync wave moves.",
           .brief = "corrected the sync wave of {}",
           .fixes = {"Correct the sync wave in the chart."}},
      Rule{.name = "duplicate-object",
           .explanation = "Two objects have the same kind, namespace and name, or a task runs in "
                          "both `pre` and `post`. One stream can hold each object only once.",
           .repair = "Warns, and keeps one.",
           .fixes = {"Give each its own name, or use `hookfilter split` or `hookfilter apply`.",
                     "If one will do: --ignore 'Kind/NAME=duplicate-object'"}},
      Rule{.name = "unsupported-hook",
           .explanation = "This version of Argo CD will not run a delete hook.",
           .repair = "Warns.",
           .fixes = {"Upgrade Argo CD, and say so with --argocd-version.",
                     "If you apply `hookfilter --only pre-delete` or post-delete yourself: "
                     "--ignore 'Kind/NAME=unsupported-hook'"}},
      Rule{.name = "foreign-namespace",
           .explanation = "cluster-stack-operator applies everything to `kube-system`, and rejects "
                          "an object that names another namespace.",
           .repair = "Warns.",
           .fixes = {"Render the chart for kube-system."}},
      Rule{.name = "delete-hook",
           .explanation =
               "A delete hook would run at install if this render were applied unfiltered.",
           .repair = "Never makes it an ordinary object.",
           .fixes = {"Pipe the render through hookfilter before you apply it."}},
  };
  return table;
}

const Rule& rule_named(std::string_view name) {
  return *std::ranges::find(rules(), name, &Rule::name);
}

}  // namespace hookfilter
