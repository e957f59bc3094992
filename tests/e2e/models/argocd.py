"""Argo CD's sync engine, its self-heal, and its deletion of an application."""

import itertools

from models.cluster import Stop, in_apply_order, key_of
from support import ARGO, annotations

PHASES = ("PreSync", "Sync", "PostSync")
SKIPS_DRY_RUN = "SkipDryRunOnMissingResource=true"
FROM_HELM = {"pre-install": "PreSync", "pre-upgrade": "PreSync", "post-install": "PostSync",
             "post-upgrade": "PostSync", "pre-delete": "PreDelete", "post-delete": "PostDelete",
             "before-hook-creation": "BeforeHookCreation", "hook-succeeded": "HookSucceeded",
             "hook-failed": "HookFailed"}


def listed(item, key):
    return [word.strip() for word in annotations(item).get(key, "").split(",") if word.strip()]


def from_helm(item, key):
    return [FROM_HELM.get(word) for word in listed(item, key)]


def is_hook(item):
    own = listed(item, ARGO + "hook")
    return own != ["Skip"] if own else listed(item, "helm.sh/hook") not in ([], ["crd-install"])


def phases_of(item):
    own = [word for word in listed(item, ARGO + "hook") if word in (*PHASES, "Skip", "SyncFail")]
    words = own or (from_helm(item, "helm.sh/hook") if is_hook(item) else ["Sync"])
    return [phase for phase in PHASES if phase in words]


def wave_of(item):
    marks = annotations(item)
    return int(marks.get(ARGO + "sync-wave", marks.get("helm.sh/hook-weight", 0)))


def policies_of(item):
    words = {*listed(item, ARGO + "hook-delete-policy"),
             *from_helm(item, "helm.sh/hook-delete-policy")} - {None}
    return words or {"BeforeHookCreation"}


def has_option(item, option):
    return option in listed(item, ARGO + "sync-options")


class ArgoCD:
    needs_a_hand = False

    def __init__(self, cluster, version=(3, 5, 1)):
        self.cluster, self.version = cluster, version
        self._clock = itertools.count(1_700_000_000)

    def deploy(self, output):
        targets = list({key_of(item): item for item in output}.values())
        if unknown := [key_of(item) for item in self.cluster.with_unknown_kinds(targets)
                       if phases_of(item) and not has_option(item, SKIPS_DRY_RUN)]:
            raise Stop("fails", unknown)
        tasks = self._tasks(targets, next(self._clock))
        hooks = []
        try:
            moments = sorted(tasks)
            for moment in moments:
                self._run_wave(tasks[moment], hooks, len(moments) > 1 and moment != moments[-1])
        except Stop as stop:
            self._clean(hooks, "HookFailed" if stop.how == "fails" else None)
            raise
        self._clean(hooks, "HookSucceeded")

    def starts_auto_sync(self, output):
        live = self.cluster.live
        return any(key_of(item) not in live or live[key_of(item)].item != item
                   for item in output if not is_hook(item))

    def idle(self, output):
        """Self-heal, and the objects that leave the application OutOfSync."""
        wanted = {key_of(item): item for item in output if not is_hook(item) and phases_of(item)}
        for key, item in wanted.items():
            if key not in self.cluster.live or self.cluster.live[key].is_filled:
                self.cluster.apply(item)
        self.cluster.settle()
        return [key for key, live in self.cluster.live.items()
                if key not in wanted and not is_hook(live.item)
                and "IgnoreExtraneous" not in listed(live.item, ARGO + "compare-options")]

    def delete(self, output):
        targets = list({key_of(item): item for item in output}.values())
        before = self._run_delete_hooks(targets, "PreDelete", (3, 3))
        for key, live in list(self.cluster.live.items()):
            is_kept = live.marks.get("helm.sh/resource-policy") == "keep"
            if not (is_kept or has_option(live.item, "Delete=false")
                    or key[0] == "CustomResourceDefinition"):
                self.cluster.delete(key)
        after = self._run_delete_hooks(targets, "PostDelete", (2, 10))
        self._clean(before + after, "HookSucceeded")

    def _tasks(self, targets, now):
        """By phase and wave: the objects to apply, and the keys to prune."""
        tasks = {}
        for item in targets:
            for phase in phases_of(item):
                metadata = item["metadata"]
                name = metadata.get("name") or (
                    f"{metadata['generateName']}1234567-{phase.lower()}-{now}")
                named = {**item, "metadata": {**metadata, "name": name}}
                # A CRD comes no later than the first resource of its kind.
                defined = (item.get("spec") or {}).get("names", {}).get("kind")
                moment = min([(PHASES.index(phase), wave_of(item))] + [
                    (PHASES.index(first), wave_of(other)) for other in targets
                    if other["kind"] == defined for first in phases_of(other)])
                tasks.setdefault(moment, ([], []))[0].append(named)
        ordinary = {key_of(item) for item in targets if not is_hook(item)}
        extra = {key: live.item for key, live in self.cluster.live.items()
                 if key not in ordinary and not is_hook(live.item)}
        waves = sorted({wave_of(item) for item in extra.values()})
        mirrored = dict(zip(waves, reversed(waves))) if self.version >= (2, 11) else {}
        last = max([0, *waves, *(wave for phase, wave in tasks if phase == 1)]) + 1
        for key, item in extra.items():
            wave = mirrored.get(wave_of(item), wave_of(item))
            if not has_option(item, "Prune=false"):
                tasks.setdefault((1, last if has_option(item, "PruneLast=true") else wave),
                                 ([], []))[1].append(key)
        return tasks

    def _run_wave(self, task, hooks, has_next):
        items, prunes = task
        for key in prunes:
            self.cluster.delete(key)
        own = [item for item in items if is_hook(item)]
        anew = [key_of(item) for item in own if "BeforeHookCreation" in policies_of(item)]
        for key in anew:
            self.cluster.delete(key)
        self.cluster.wait_until_gone(anew)
        for item in in_apply_order(items):
            self.cluster.apply(item, replace=has_option(item, "Force=true"))
        hooks += own
        if has_next or own:
            self.cluster.settle()
            self.cluster.expire(0 if self.version < (3, 0) else -1)
            self.cluster.wait_until_gone(prunes)
            self.cluster.wait_for([key_of(item) for item in items])
        if self.version < (1, 8):
            self._clean(own, "HookSucceeded")

    def _clean(self, hooks, policy):
        for item in hooks:
            if policy in policies_of(item):
                self.cluster.delete(key_of(item))

    def _run_delete_hooks(self, targets, phase, since):
        def runs(item):
            lists = (listed(item, ARGO + "hook"), from_helm(item, "helm.sh/hook"))
            return any(phase in words if self.version >= (3, 3, 3) else words == [phase]
                       for words in lists)
        hooks = [item for item in targets if runs(item) and self.version >= since]
        for item in hooks:
            if key_of(item) not in self.cluster.live:
                self.cluster.apply(item)
        self.cluster.wait_for([key_of(item) for item in hooks])
        return hooks
