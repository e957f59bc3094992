"""As much of Kubernetes as decides whether a release gets through."""

import json
import re
from dataclasses import dataclass, field

from oracle import events, named_in, pod_of
from support import annotations

NAMESPACE = "demo"
RUNS = ("Job", "Pod")


class Stop(Exception):
    """The consumer `hangs` or `fails`, on the objects with these keys."""

    def __init__(self, how, keys):
        super().__init__(how, keys)
        self.how, self.keys = how, keys


def key_of(item):
    metadata = item["metadata"]
    return (item["kind"], metadata.get("namespace") or NAMESPACE,
            metadata.get("name") or metadata["generateName"])


def unhashed(key):
    return (*key[:2], re.sub(r"-[0-9a-f]{8}$", "", key[2]))


def runs_once(item):
    return item["kind"] == "Job" or (
        item["kind"] == "Pod" and item["spec"].get("restartPolicy", "Always") != "Always")


def has_pods(item):
    return bool(pod_of(item).get("containers"))


def is_blank(item):
    values = list((item.get("data") or {}).values())
    return item["kind"] == "Secret" and bool(values) and not any(values)


def body_of(item):
    return {field: value for field, value in item.items() if field != "metadata"}


def is_custom(item):
    return "." in item["apiVersion"] and ".k8s.io/" not in item["apiVersion"]


def in_apply_order(items):
    """Each tool sends definitions first, and webhooks and custom resources last."""
    def rank(item):
        kind = item["kind"]
        return kind != "CustomResourceDefinition", is_custom(item), "Webhook" in kind
    return sorted(items, key=rank)


@dataclass
class Truth:
    """How a chart really works, which its manifests only suggest. The filter never sees it."""
    needs: dict = field(default_factory=dict)  # By key: what has to be ready before that can be.
    definers: dict = field(default_factory=dict)  # By kind: its CRD, or the Job that creates that.
    webhooks: dict = field(default_factory=dict)  # By key: the kind it admits, and its backend.
    guards: dict = field(default_factory=dict)  # The same, for a webhook that admits deletions.
    operators: dict = field(default_factory=dict)  # By kind: who removes its finalizers.


@dataclass
class Live:
    item: dict
    state: str = "pending"  # Or ready, which for a run means that it has succeeded; or failed.
    is_leaving: bool = False
    is_filled: bool = False
    has_started: bool = False
    owner: object = None

    @property
    def marks(self):
        return annotations(self.item)


class Cluster:
    def __init__(self, known, truth=None):
        """Whatever `known` lacks is taken to come from elsewhere. Tasks fill in blank hooks."""
        self.known = {key_of(item) for item in known}
        self.truth = truth or Truth()
        self.succeeded = set()  # The runs that ever have, under the names that the chart gives.
        self.blanks = {key_of(item) for item in known if events(item) and is_blank(item)}
        self.live = {}
        self.log = []  # Pairs of start, succeed or delete, and a key.
        self.orphans = []  # The keys of the runs whose Pods have outlived them.
        self.fails = lambda key: False
        self.refuses = lambda item: False  # For a reason that passes, such as a slow operator.

    def apply(self, item, replace=False):
        """Creates or updates. With `replace`, a refused update deletes and creates instead."""
        key = key_of(item)
        if not self.knows_kind(item) or self.refuses(item) or self._is_refused(item):
            raise Stop("fails", [key])
        old = self.live.get(key)
        if old and self._refuses(old.item, item):
            if not replace:
                raise Stop("fails", [key])
            self.delete(key)
            old = None
        if old is None:
            self._create(key, item)
        else:
            if not runs_once(item) and pod_of(old.item) != pod_of(item):
                old.state = "pending"
            old.item, old.is_filled = item, False
        return self.live[key]

    def knows_kind(self, item):
        definer = self.truth.definers.get(item["kind"])
        return definer is None or definer in (self.succeeded if definer[0] in RUNS else self.live)

    def with_unknown_kinds(self, items):
        """Those whose CRD is neither in the cluster nor among `items`."""
        keys = set(map(key_of, items))
        definitions = {kind for kind, key in self.truth.definers.items()
                       if key in keys and key[0] not in RUNS}
        return [item for item in items
                if not self.knows_kind(item) and item["kind"] not in definitions]

    def delete(self, key, orphan=False):
        live = self.live.get(key)
        if live is None or self._is_refused(live.item, self.truth.guards):
            return
        self.log.append(("delete", key))
        live.is_leaving = True
        if orphan and live.state == "pending" and runs_once(live.item):
            self.orphans.append(key)
        self._collect()

    def delete_together(self, keys):
        """No operator among them is left the time to finish."""
        for key in sorted(keys, key=lambda key: key[0] in self.truth.operators):
            self.delete(key)

    def settle(self):
        """Lets every Pod run that can."""
        self.orphans.clear()
        while ready := [(key, live) for key, live in self.live.items()
                        if live.state == "pending" and self._can_start(key, live.item)]:
            for key, live in ready:
                live.state = "failed" if runs_once(live.item) and self.fails(key) else "ready"
                live.has_started = True
                if runs_once(live.item) and live.state == "ready":
                    self._succeed(key)
        self._collect()

    def expire(self, seconds):
        for key, live in list(self.live.items()):
            ttl = live.item["spec"].get("ttlSecondsAfterFinished") if key[0] == "Job" else None
            if ttl is not None and ttl <= seconds and live.state != "pending":
                self.delete(key)

    def wait_for(self, keys):
        self.settle()
        states = {key: self.live[key].state if key in self.live else "pending" for key in keys}
        for how, state in (("fails", "failed"), ("hangs", "pending")):
            if found := [key for key in keys if states[key] == state]:
                raise Stop(how, found)

    def wait_until_gone(self, keys):
        self.settle()
        if left := [key for key in keys if key in self.live]:
            raise Stop("hangs", left)

    def cannot_restart(self):
        """The workloads whose next Pod would not start."""
        return [key for key, live in self.live.items() if has_pods(live.item)
                and not runs_once(live.item) and not self._can_start(key, live.item)]

    def _create(self, key, item):
        spec = item.get("spec") or {}
        is_indexed = key[0] == "Job" and spec.get("completionMode") == "Indexed"
        index = f"-{spec['completions'] - 1}" if is_indexed else ""
        if key[0] == "Job" and len(key[2] + index) > 63:
            raise Stop("fails", [key])
        self.live[key] = Live(item)
        if runs_once(item):
            self.log.append(("start beside an orphan" if key in self.orphans else "start", key))

    @staticmethod
    def _refuses(old, new):
        def without_images(pod):
            return re.sub(r'"image": "[^"]*"', "", json.dumps(pod["spec"], sort_keys=True))
        if old["kind"] == "Pod":
            return without_images(old) != without_images(new)
        if old["kind"] == "Job":
            return old["spec"]["template"] != new["spec"]["template"]
        return bool(old.get("immutable")) and body_of(old) != body_of(new)

    def _is_ready(self, key):
        """While a workload gets a new version, its old Pod still answers."""
        live = self.live.get(key)
        return key in self.succeeded or (
            live is not None and live.has_started and key[0] not in RUNS and not live.is_leaving)

    def _is_refused(self, item, webhooks=None):
        return any(kind == item["kind"] and key in self.live
                   and not all(map(self._is_ready, backend))
                   for key, (kind, backend) in (self.truth.webhooks if webhooks is None
                                                else webhooks).items())

    def _succeed(self, key):
        self.succeeded.add(unhashed(key))
        self.log.append(("succeed", key))
        for blank in self.blanks & self.live.keys():
            self.live[blank].is_filled = True

    def _users_of(self, claim):
        return [live for key, live in self.live.items() if key[1] == claim[1]
                and f"{claim[0]}/{claim[2]}" in named_in(pod_of(live.item))]

    def _collect(self):
        """Removes what is being deleted, unless a Pod or a finalizer holds it."""
        for is_claim in (False, True):
            for key, live in list(self.live.items()):
                if live.is_leaving and (key[0] == "PersistentVolumeClaim") == is_claim and not (
                        self._users_of(key) if is_claim else self._lacks_operator(key)):
                    del self.live[key]

    def _lacks_operator(self, key):
        return key[0] in self.truth.operators and not self._is_ready(self.truth.operators[key[0]])

    def _can_start(self, key, item):
        if not all(map(self._is_ready, self.truth.needs.get(unhashed(key), ()))):
            return False
        if key[0] == "PersistentVolumeClaim":
            return bool(self._users_of(key))
        if not has_pods(item):
            return True
        pod = pod_of(item)
        needs = [*named_in(pod), f"ServiceAccount/{pod.get('serviceAccountName')}"]
        keys = {(kind, key[1], name) for kind, name in (need.split("/", 1) for need in needs)}
        return (all(k in self.live and not self.live[k].is_leaving for k in keys & self.known)
                and all(k in self.live and self.live[k].state == "ready"
                        for k in self._awaited_by(key, pod)))

    def _awaited_by(self, key, pod):
        """The Jobs that an init container polls for."""
        for container in pod.get("initContainers") or []:
            text = str([container.get(field) for field in ("command", "args", "env")])
            if "job" in text.lower():
                yield from {("Job", key[1], word)
                            for word in re.findall(r"[\w.-]+", text)} & self.known - {key}
