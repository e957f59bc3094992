"""What Helm, Argo CD and kapp make of objects, worked out apart from the code under test."""

import copy
import itertools
import re
from unittest.mock import ANY

from support import ARGO, annotations, label, messages, wave

OURS = ("helm.sh/hook", "hookfilter/")
DATA = ("Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume")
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
    """A Job without its TTL, and without the checksum that Flux gets in its Pod template."""
    item = copy.deepcopy(item)
    item["spec"].pop("ttlSecondsAfterFinished", None)
    template = item["spec"]["template"]
    if template.get("metadata") == {"annotations": {"hookfilter/checksum": ANY}}:
        del template["metadata"]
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


def late_needs(objects, moment, event="install"):
    """The pairs of a task and something that it needs which has a later `moment`.

    An upgrade or a rollback finds the ordinary objects of the last version.
    """
    timed = [item for item in objects if moment(item) is not None
             and (event in ("install", "sync") or "hookfilter/hook" in annotations(item))]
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


def kapp_values(item, key):
    return {v for k, v in annotations(item).items() if k.startswith("kapp.k14s.io/" + key)}


def kapp_precedes(first, then):
    """Whether a rule of `then` names a group of `first`. A chain breaks at an unchanged link."""
    rules = kapp_values(then, "change-rule")
    return any(f"upsert after upserting {g}" in rules for g in kapp_values(first, "change-group"))


def kapp_moments(objects):
    """A function that gives an object's place among the change groups of the waves.

    Checks that each object names every earlier wave, and no group of itself or of a later object,
    so that there is no cycle.
    """
    def wave_group(item):
        return annotations(item)["kapp.k14s.io/change-group.hookfilter"]

    waves, named = [], set()
    for item in objects:
        if wave_group(item) not in waves:
            waves.append(wave_group(item))
        assert wave_group(item) == waves[-1]
        followed = {rule.removeprefix("upsert after upserting ")
                    for rule in kapp_values(item, "change-rule")}
        named |= followed
        assert set(waves[:-1]) <= followed and not named & kapp_values(item, "change-group")
        assert item["kind"] not in ("Namespace", "CustomResourceDefinition") or len(waves) == 1
    return lambda item: waves.index(wave_group(item))


def helm_pairs(chart, event, weight_key="helm.sh/hook-weight"):
    """The labels of each two tasks that Helm runs at `event`, the earlier first."""
    def moment(item, name):
        marks = annotations(item)
        weight = marks.get(weight_key, marks.get("helm.sh/hook-weight", 0))
        return f"pre-{name}" not in events(item), int(weight), item["metadata"].get("name", "")

    for name in ("install", "upgrade") if event == "sync" else (event,):
        tasks = [item for item in chart if events(item) and is_task(item) and is_taken(item, name)]
        tasks.sort(key=lambda task: moment(task, name))
        yield from itertools.combinations(map(label, tasks), 2)


def unreported_races(pairs, output, precedes, stderr):
    """Those pairs whose order the output does not keep, and that no warning names."""
    found = {original_label(item): item for item in output}
    warnings = [set(re.findall(r"\w+/[\w.-]*\w", message.text)) for message in messages(stderr)
                if (message.status, message.rule) == ("warning", "lost-order")]
    return [(a, b) for a, b in pairs if not precedes(found[a], found[b])
            and not any({a, b} <= names for names in warnings)]


def awaited_tasks(workload, chart):
    """The tasks that only an install's post phase runs, and that an init container names."""
    words = set(re.findall(r"[\w.-]+", str([[c.get(key) for key in ("command", "args", "env")] for c
                                            in pod_of(workload).get("initContainers") or []])))
    return [item for item in chart if is_task(item) and item["metadata"].get("name") in words
            and events(item) & {"pre-install", "post-install"} == {"post-install"}]


def deadlocks(chart, output, moment):
    """The pairs of a workload or a task, and a task that it waits for which comes later."""
    found = {original_label(item): item for item in output}
    return [(label(workload), label(task)) for workload in chart
            if label(workload) in found and (is_task(workload) or not events(workload))
            for task in awaited_tasks(workload, chart)
            if label(task) in found and moment(found[label(task)]) > moment(found[label(workload)])]


def consumer_of(target, output):
    """When the consumer applies an object, and whether one is done before another starts."""
    if target == "kapp":
        return kapp_moments(output), kapp_precedes
    moment = argo_moment if target == "argocd" else wave
    return moment, lambda first, then: moment(first) < moment(then)


def must_last(chart):
    """The labels of the install and upgrade hooks that a later event must not let be pruned."""
    def needed_by(users):
        return {name for user in users for name in needs(user, chart)}

    hooks = [item for item in chart
             if events(item) and is_taken(item, "sync") and not is_task(item)]
    of_workloads = needed_by(item for item in chart if pod_of(item) and not events(item))
    mounted = {name for item in chart if not events(item) for name in named_in(pod_of(item))}
    of_tasks = needed_by(filter(is_task, chart))
    lasting = set()
    for item in hooks:
        is_left = "hook-succeeded" not in annotations(item).get("helm.sh/hook-delete-policy", "")
        is_loan = "Role" in item["kind"] and not is_left
        if item["kind"] == "Secret" and not is_taken(item, "upgrade"):
            continue  # Rendering it again may change it, so it needs the user's decision.
        provided = label(item).replace("ExternalSecret/", "Secret/")
        if (item["kind"] in DATA or provided in mounted
                or (label(item) in of_workloads and not is_loan)
                or (is_left and label(item) not in of_tasks)):
            lasting.add(label(item))
    return lasting
