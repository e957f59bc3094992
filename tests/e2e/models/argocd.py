"""Argo CD's sync engine, its self-heal, and its deletion of an application."""

import itertools
import json

from models.cluster import Stop, in_apply_order, key_of
from support import ARGO, annotations

PHASES = ("PreSync", "Sync", "PostSync")
SKIPS_DRY_RUN = "SkipDryRunOnMissingResource=true"
LARGEST_ANNOTATION = 262144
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


def is_first_needed_by(item, other):
    """Whether `item` is the CRD or the Namespace of `other`."""
    if item["kind"] == "Namespace":
        return other["metadata"].get("namespace") == item["metadata"]["name"]
    return other["kind"] == (item.get("spec") or {}).get("names", {}).get("kind")


class ArgoCD:
    @staticmethod
    def needs_a_hand(task):
        return not is_hook(task)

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
            done = set()
            for moment in moments:
                # A prune and a Sync hook of one identity share a result, so only the first happens.
                items, prunes = tasks[moment]
                prunes = [key for key in prunes if key not in done]
                done.update(prunes)
                items = [item for item in items if moment[0] != 1 or key_of(item) not in done]
                done.update(key_of(item) for item in items if moment[0] <= 1)
                self._run_wave(items, prunes, hooks, moment != moments[-1], len(moments) > 1)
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
        waves = {}
        for key, live in self.cluster.live.items():
            is_kept = live.marks.get("helm.sh/resource-policy") == "keep"
            if not (is_kept or has_option(live.item, "Delete=false")
                    or key[0] == "CustomResourceDefinition"):
                waves.setdefault(wave_of(live.item), []).append(key)
        for _, keys in sorted(waves.items(), reverse=True):
            self.cluster.delete_together(keys)
            self.cluster.wait_until_gone(keys)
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
                moment = min([(PHASES.index(phase), wave_of(item))] + [
                    (PHASES.index(first), wave_of(other)) for other in targets
                    if is_first_needed_by(item, other) for first in phases_of(other)])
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

    def _run_wave(self, items, prunes, hooks, has_next, has_steps):
        self.cluster.delete_together(prunes)
        own = [item for item in items if is_hook(item)]
        anew = [key_of(item) for item in own if "BeforeHookCreation" in policies_of(item)]
        for key in anew:
            self.cluster.delete(key)
        self.cluster.wait_until_gone(anew)
        refused = [key_of(item) for item in in_apply_order(items) if not self._apply(item)]
        hooks += own
        if has_next or own or refused:
            self.cluster.settle()
            self.cluster.expire(0 if self.version < (3, 0) else -1)
            self._await([key_of(item) for item in (items if has_steps else own)], refused)
            self.cluster.wait_until_gone(prunes)
        if self.version < (1, 8):
            self._clean(own, "HookSucceeded")

    def _apply(self, item):
        if (len(json.dumps(item)) > LARGEST_ANNOTATION
                and not has_option(item, "ServerSideApply=true")):
            return False
        try:
            return self.cluster.apply(item, replace=has_option(item, "Force=true"))
        except Stop:
            return False

    def _await(self, keys, refused):
        """A failure shows only once all else has settled."""
        live = self.cluster.live
        keys = [key for key in keys if key not in refused]
        if pending := [key for key in keys if key not in live or live[key].state == "pending"]:
            raise Stop("hangs", pending)
        absent = self.cluster.known - live.keys()
        unscaled = [key for key in keys if key[0] == "HorizontalPodAutoscaler"
                    and (target := live[key].item["spec"]["scaleTargetRef"])
                    and (target["kind"], key[1], target["name"]) in absent]
        if refused or unscaled:
            raise Stop("fails", refused + unscaled)
        self.cluster.wait_for(keys)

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
