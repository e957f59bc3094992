"""Plays the life of a release under a model, and says what goes wrong in it."""

import os
import re

from models.cluster import Cluster, Stop, body_of, key_of, runs_once
from oracle import DATA, events, helm_order, must_last, named_in, pod_of
from support import ARGO, annotations, label

AS_HELM = {"PreSync": {"pre-install", "pre-upgrade"}, "PostSync": {"post-install", "post-upgrade"},
           "Sync": {"post-install", "post-upgrade"}, "PreDelete": {"pre-delete"},
           "PostDelete": {"post-delete"}}
STAGES = ("install", "unchanged sync", "upgrade", "deletion", "failed install", "failed upgrade")
A_DAY = 86400


def events_of(item):
    own = annotations(item).get(ARGO + "hook", "").split(",")
    return events(item) or {event for phase in own for event in AS_HELM.get(phase.strip(), ())}


def objects_in(output):
    """Every object of a stream, a chain of Kustomizations or the operator's stages."""
    if isinstance(output, dict):
        return [item for steps in output.values() for step in steps for item in step["items"]]
    return [item for part in output for item in (part[2] if isinstance(part, tuple) else [part])]


class Story:
    """`charts` are two versions of a chart, and `outputs` what the consumer gets for each.

    `faults` maps each stage that was reached to what went wrong, and that to the keys concerned.
    """

    def __init__(self, model, charts, outputs, truth=None):
        self.model, self.charts, self.outputs, self.truth = model, charts, outputs, truth
        self.known = [item for part in (*charts, *outputs) for item in objects_in(part)]
        self.tasks = {key_of(item): item for chart in charts for item in chart
                      if runs_once(item) and events_of(item)}
        self.faults = {}
        self._start()
        if (self._play("install", 0) and self._play("unchanged sync", 0)
                and self._play("upgrade", 1)):
            self._delete()
        if not {"hangs", "fails"} & self.faults["install"].keys():
            self._fail("install")
        if not {"hangs", "fails"} & self.faults.get("upgrade", {"fails": []}).keys():
            self._fail("upgrade")

    def summary(self):
        return {f"{stage}: {fault}" for stage, faults in self.faults.items() for fault in faults}

    def origin(self, key):
        """The key of the chart's task that a run stands for."""
        def likeness(task):
            name = re.sub(r"-[0-9a-f]{8}$", "", key[2])
            return task[2] in (key[2], name), len(os.path.commonprefix([task[2], key[2]]))
        tasks = [task for task in self.tasks if task[:2] == key[:2]]
        is_ordinary = key not in self.tasks and key in map(key_of, self.charts[0] + self.charts[1])
        return key if is_ordinary or not tasks else max(tasks, key=likeness)

    def _start(self):
        self.cluster = Cluster(self.known, self.truth)
        self.consumer = self.model(self.cluster)

    def _note(self, fault, keys):
        if keys := list(keys):
            self._found[fault] = keys

    def _attempt(self, action, version):
        try:
            action(self.outputs[version])
            self.cluster.settle()
        except Stop as stop:
            return stop
        return None

    def _logged(self, verb):
        return [self.origin(key) for what, key in self.cluster.log if what == verb]

    def _play(self, stage, version):
        self._found = self.faults[stage] = {}
        self.cluster.log.clear()
        stop = self._attempt(self.consumer.deploy, version)
        if not stop:
            self._check_tasks(stage, version)
            filled = [key for key, live in self.cluster.live.items() if live.is_filled]
            self.cluster.expire(A_DAY)
            stop = self._attempt(
                lambda output: self._note("is out of sync", self.consumer.idle(output)), version)
            self._check_objects(version, filled)
        if stop:
            waiting = [key for key, live in self.cluster.live.items()
                       if runs_once(live.item) and live.state == "pending"]
            self._found[stop.how] = stop.keys + waiting
        return not stop

    def _check_tasks(self, stage, version):
        started = self._logged("start")
        self._note("runs a task twice at once", self._logged("start beside an orphan"))
        self._note("runs a delete task", (
            key for key in started if key in self.tasks
            and not any(re.search("install|upgrade", e) for e in events_of(self.tasks[key]))))
        if stage != "install":
            self._note("runs an install task", (
                key for key in started if key in self.tasks
                and {e.split("-")[-1] for e in events_of(self.tasks[key])} == {"install"}))
        if stage != "upgrade":
            return
        self._note("skips a changed task", (
            key for key in map(key_of, self.charts[version]) if key not in started
            and self._runs_at(key, "pre-upgrade", "post-upgrade") and self._has_changed(key)))
        moments = [(what, self.origin(key) if what == "succeed" else key)
                   for what, key in self.cluster.log]
        last = max((i for i, (what, key) in enumerate(moments)
                    if what == "succeed" and self._runs_at(key, "pre-upgrade")
                    and moments.index((what, key)) == i), default=0)
        self._note("prunes before a task", (key for what, key in moments[:last]
                                            if what == "delete" and key in self._dropped()))

    def _check_objects(self, version, filled):
        live = self.cluster.live
        wanted = {key_of(item): item for item in self.charts[version]}
        self._note("loses data", (key for what, key in self.cluster.log
                                  if what == "delete" and key[0] in DATA and key in wanted))
        self._note("cannot restart a Pod", self.cluster.cannot_restart())
        self._note("resets a value", (key for key in live.keys() & filled
                                      if not live[key].is_filled))
        self._note("leaves a dropped object", self._dropped() & live.keys() if version else [])
        self._note("changes a grant", (key for key, item in wanted.items() if key in live
                                       and item.get("subjects") != live[key].item.get("subjects")))

    def _runs_at(self, key, *wanted):
        return key in self.tasks and bool(events_of(self.tasks[key]) & set(wanted))

    def _dropped(self):
        return ({key_of(item) for item in self.charts[0] if not events_of(item)}
                - set(map(key_of, self.charts[1])))

    def _has_changed(self, key):
        def parts(chart):
            scripts = set(named_in(pod_of(self.tasks[key])))
            return [body_of(item) for item in chart if key_of(item) == key
                    or (item["kind"] == "ConfigMap" and f"ConfigMap/{key_of(item)[2]}" in scripts)]
        return parts(self.charts[0]) != parts(self.charts[1])

    def _delete(self):
        self._found = self.faults["deletion"] = {}
        self.cluster.log.clear()
        if stop := self._attempt(self.consumer.delete, 1):
            self._found[stop.how] = stop.keys
            return
        order = [key_of(item) for item in helm_order(self.tasks.values())
                 if "pre-delete" in events_of(item) and "post-delete" not in events_of(item)]
        log = [(what, self.origin(key)) for what, key in self.cluster.log]
        self._note("races two tasks", (
            then for first, then in zip(order, order[1:])
            if {("succeed", first), ("start", then)} <= set(log)
            and log.index(("start", then)) < log.index(("succeed", first))))
        lasting = must_last(self.charts[1])  # Helm would delete these too, and do harm.
        self._note("leaves a hook that Helm deletes", (
            key_of(item) for item in self.charts[1] if key_of(item) in self.cluster.live
            and label(item) not in lasting and item["kind"] != "CustomResourceDefinition"
            and "hook-succeeded" in annotations(item).get("helm.sh/hook-delete-policy", "")))

    def _fail(self, event):
        """The first pre task fails, the user tries again, and then the cause is mended."""
        version = int(event == "upgrade")
        tasks = [key_of(item) for item in helm_order(self.charts[version])
                 if self._runs_at(key_of(item), f"pre-{event}")
                 and annotations(item).get(ARGO + "hook") != "Sync"]
        self._found = self.faults[f"failed {event}"] = {}
        self._start()
        if not tasks or (version and self._attempt(self.consumer.deploy, 0)) or (
                version and not self._has_changed(tasks[0])):
            return
        self.cluster.fails = lambda key: self.origin(key) == tasks[0]
        for _ in range(2):
            self._attempt(self.consumer.deploy, version)
        if self._has_rolled_out(version):
            self._note("goes on past the task", tasks[:1])

        self.cluster.fails = lambda key: False
        self.cluster.log.clear()
        for key, live in list(self.cluster.live.items()):
            if live.state == "failed" and self.consumer.needs_a_hand(live.item):
                self.cluster.delete(key)
        is_due = tasks[0] in map(key_of, self.charts[1])
        if self._attempt(self.consumer.deploy, 1) or (
                is_due and tasks[0] not in self._logged("succeed")):
            self._note("does not recover", tasks[:1])

    def _has_rolled_out(self, version):
        """Whether the cluster has the new form of every ordinary object that no task needs."""
        before = {key_of(item): body_of(item) for item in self.charts[0]} if version else {}
        needed = {name for task in self.tasks.values() for name in named_in(pod_of(task))}
        new = {key_of(item) for item in self.charts[version] if label(item) not in needed
               and not events_of(item) and before.get(key_of(item)) != body_of(item)}
        written = {key_of(item): body_of(item) for item in objects_in(self.outputs[version])}
        return bool(new) and all(
            key in self.cluster.live and body_of(self.cluster.live[key].item) == written.get(key)
            for key in new)
