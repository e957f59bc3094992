"""What Helm, Argo CD and kapp make of objects, worked out apart from the code under test."""

import copy
import re

from support import ARGO, annotations, label

OURS = ("helm.sh/hook", "hookfilter/")
CONSUMERS = (ARGO, "kapp.k14s.io/", "kustomize.toolkit.fluxcd.io/")


def events(item):
    """The Helm events of a hook; empty for an ordinary object."""
    text = annotations(item).get("helm.sh/hook", "")
    listed = {word.strip().lower() for word in text.split(",")} - {"", "crd-install"}
    return {"test" if word == "test-success" else word for word in listed}


def is_taken(item, event):
    """Whether Helm creates the object at `event`; a sync is both an install and an upgrade."""
    names = ("install", "upgrade") if event == "sync" else (event,)
    wanted = {f"{phase}-{name}" for phase in ("pre", "post") for name in names}
    return not events(item) or bool(events(item) & wanted)


def is_task(item):
    marks = annotations(item)
    is_hook = events(item) or "hookfilter/hook" in marks or ARGO + "hook" in marks
    return item["kind"] in ("Job", "Pod") and bool(is_hook)


def helm_order(hooks):
    def weight(item):
        return int(annotations(item).get("helm.sh/hook-weight", 0))
    return sorted(hooks, key=lambda item: (weight(item), item["metadata"].get("name", "")))


def helm_moment(item):
    """When an install first creates a ServiceAccount or a Secret."""
    kind = ["ServiceAccount", "Secret"].index(item["kind"])
    if not events(item):
        return 1, 0, "", kind
    weight = int(annotations(item).get("helm.sh/hook-weight", 0))
    return 0 if "pre-install" in events(item) else 2, weight, item["metadata"]["name"], kind


def bare(item, prefixes=OURS):
    """The object without the annotations that start with one of `prefixes`."""
    item = {**item, "metadata": dict(item["metadata"])}
    kept = {k: v for k, v in annotations(item).items() if not k.startswith(prefixes)}
    item["metadata"].pop("annotations", None)
    if kept:
        item["metadata"]["annotations"] = kept
    return item


def original_label(item):
    """The label of an object before a rule put a hash in a task's name."""
    return re.sub(r"-[0-9a-f]{8}$", "", label(item)) if is_task(item) else label(item)


def without_ttl(item):
    item = copy.deepcopy(item)
    item["spec"].pop("ttlSecondsAfterFinished", None)
    return item


def pod_of(item):
    spec = item.get("spec") or {}
    return spec if item["kind"] == "Pod" else spec.get("template", {}).get("spec") or {}


def named_in(value):
    """The Secrets, ConfigMaps and claims that a part of a pod spec cannot do without."""
    fields = {"secretKeyRef": "Secret", "secretRef": "Secret", "secret": "Secret",
              "configMapKeyRef": "ConfigMap", "configMapRef": "ConfigMap",
              "configMap": "ConfigMap", "persistentVolumeClaim": "PersistentVolumeClaim"}
    if isinstance(value, list):
        for child in value:
            yield from named_in(child)
    elif isinstance(value, dict):
        for key, child in value.items():
            if key in fields and isinstance(child, dict) and not child.get("optional"):
                name = child.get("name") or child.get("secretName") or child.get("claimName")
                yield f"{fields[key]}/{name}"
            yield from named_in(child)


def needs(task, objects):
    """The labels of those of `objects` that a task needs."""
    pod = pod_of(task)
    account = pod.get("serviceAccountName") or pod.get("serviceAccount") or "default"
    wanted = {f"ServiceAccount/{account}", f"PriorityClass/{pod.get('priorityClassName')}"}
    wanted.update(named_in(pod))
    for item in objects:
        subjects = item.get("subjects") or [] if "roleRef" in item else []
        if any(s["kind"] == "ServiceAccount" and s["name"] == account for s in subjects):
            wanted |= {label(item), f"{item['roleRef']['kind']}/{item['roleRef']['name']}"}
    return wanted & {label(item) for item in objects}


def late_needs(objects, moment):
    """The pairs of a task and something that it needs which has a later `moment`."""
    timed = [item for item in objects if moment(item) is not None]
    moments = {}
    for item in sorted(timed, key=moment):
        moments.setdefault(label(item), moment(item))
    return [(label(task), needed) for task in timed if is_task(task)
            for needed in needs(task, timed) if moments[needed] > moment(task)]


def argo_phases(item):
    return annotations(item).get(ARGO + "hook", "Sync").split(",")


def argo_moment(item):
    """When a sync first applies the object, or None if it does not."""
    order = ["PreSync", "Sync", "PostSync"]
    phases = [order.index(phase) for phase in argo_phases(item) if phase in order]
    return (min(phases), int(annotations(item).get(ARGO + "sync-wave", 0))) if phases else None


def kapp_moments(objects):
    """A function that gives an object's place among the change groups.

    Checks that each object names every earlier group and no later one, so that there is no cycle,
    and no unchanged group can break the chain.
    """
    def values(item, key):
        return {v for k, v in annotations(item).items() if k.startswith("kapp.k14s.io/" + key)}

    groups = []
    for item in objects:
        (group,) = values(item, "change-group")
        if group not in groups:
            groups.append(group)
        assert group == groups[-1]
        assert values(item, "change-rule") == {f"upsert after upserting {g}" for g in groups[:-1]}
        assert item["kind"] not in ("Namespace", "CustomResourceDefinition") or group == groups[0]
    return lambda item: groups.index(values(item, "change-group").pop())
