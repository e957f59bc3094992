"""Charts from a seed. Most of them need a repair."""

import os

import objects as make
from oracle import events, is_taken, is_task, needs, pod_of
from support import ARGO, annotations, label

SEEDS = range(int(os.environ.get("HOOKFILTER_SEEDS", 25)))
EVENTS = [make.PRE, make.PRE, make.POST, make.POST, "pre-install", "post-install", "pre-upgrade",
          "post-upgrade", "pre-rollback", "pre-delete", "post-delete", "test"]
TASK_EVENTS = [make.POST] * 6 + ["post-install", "post-install", "post-upgrade", make.PRE,
                                 "pre-upgrade", "post-install,pre-upgrade"]


def any_chart(rng, linked=True):
    """Distinct objects of every role. Unless `linked`, none uses another and no rule moves any."""
    def marks(chance):
        if rng.random() > chance:
            return {}
        return {"hook": ",".join(rng.sample(EVENTS, rng.choice([1, 1, 2]))),
                "weight": rng.choice([None, None, -5, 1, 10]),
                "policy": rng.choice([None, make.CLEANED, "hook-succeeded", "hook-failed"])}

    def uses():
        keys = rng.sample(["account", "secret", "config", "claim"], rng.randint(0, 3))
        return {key: rng.choice("amz") for key in keys if linked}

    chart = [make.namespace("n", **marks(0.2)), make.crd("Ant", **marks(0.2)),
             make.deployment("extra", **marks(0.3), **uses())]
    for name in "amz":
        chart += [kind(name, **marks(0.6)) for kind in (
            make.account, make.secret, make.config_map, make.claim, make.role)]
        chart.append(make.binding(name, rng.choice("amz"), **marks(0.6)))
    names = ["b-one", "k-two", "n-three", "y-four"] + (["c-init"] if linked else [])
    chart += [make.job(name, ttl=rng.choice([None, 0]), **marks(1), **uses()) for name in names]
    chart = rng.sample(chart, rng.randint(8, len(chart)))
    waits = linked and rng.random() < 0.8
    chart.append(make.deployment("web", init=["job", "db-migrate"] if waits else None, **uses()))
    if waits:
        chart.append(make.job("db-migrate", **{**marks(1), "hook": make.POST}, **uses()))
    return rng.sample(chart, len(chart))


def chart_of_tasks(rng, ns=None, sync_waves=False):
    """One release, with several tasks and workloads that wait for some of them."""
    def common():
        wave = rng.choice([None, None, -2, 0, 1, 2]) if sync_waves else None
        return {"ns": ns, "notes": {ARGO + "sync-wave": wave}}

    def uses():
        return {key: "shared" for key in rng.sample(["account", "config"], rng.randint(0, 1))}

    names = rng.sample(["a-create", "db-migrate", "k-seed", "s-setup", "z-notify"],
                       rng.randint(2, 5))
    chart = [make.job(name, rng.choice(TASK_EVENTS), weight=rng.choice([None, None, -5, 3]),
                      **uses(), **(common() if rng.random() < 0.3 else {"ns": ns}))
             for name in names]
    for name in rng.sample(["web", "worker"], rng.randint(1, 2)):
        chart.append(make.deployment(name, init=["job", rng.choice(names)], **common()))
    if rng.random() < 0.4:
        chart.append(make.deployment("db", **common()))
    chart += [kind("shared", rng.choice([None, None, make.POST, make.PRE]), **common())
              for kind in (make.account, make.config_map)]
    return rng.sample(chart, len(chart))


def made_whole(chart, rng):
    """`chart` without the shapes of fixtures/known-faults, for which no output is as good as none.

    Each of those has a test that is expected to fail.
    """
    pods = [item for item in chart if pod_of(item)]
    needed = {name for user in pods for name in needs(user, chart)}
    needed |= {f"Job/{container['args'][-1]}" for user in pods
               for container in pod_of(user).get("initContainers", [])}
    mounted = {name for user in pods if is_taken(user, "sync") for name in needs(user, chart)}
    for item in chart:
        # needs-test-hook
        if label(item) in needed and not (is_taken(item, "install") and is_taken(item, "upgrade")):
            annotations(item)["helm.sh/hook"] += "," + rng.choice([make.PRE, make.POST])
        # needs-what-is-deleted
        if is_task(item) and needs(item, [other for other in chart if not events(other)]):
            marks = annotations(item)
            marks["helm.sh/hook"] = marks["helm.sh/hook"].replace("post-delete", "pre-delete")
        # task-of-two-phases: such a task has its reason not to run before the install.
        if is_task(item) and {"post-install", "pre-upgrade"} <= events(item):
            pod_of(item)["containers"][0]["envFrom"] = [{"configMapRef": {"name": "installed"}}]
    tasks = [item for item in chart if is_task(item) and is_taken(item, "sync")]
    if tasks:  # operator-waits: unfiltered, the operator can upgrade only if each Job expires.
        tasks[0]["spec"].pop("ttlSecondsAfterFinished", None)
    return [make.config_map("installed")] + [  # claim-of-delete-task
        item for item in chart if item["kind"] != "PersistentVolumeClaim" or label(item) in mounted]


def changed(value):
    """The next version of a chart: each ConfigMap is new, and each image but an ordinary Job's."""
    if isinstance(value, list):
        return [changed(child) for child in value]
    if not isinstance(value, dict) or (value.get("kind") == "Job" and "metadata" in value
                                       and not is_task(value)):
        return value
    new = {key: changed(child) for key, child in value.items()}
    if isinstance(value.get("image"), str):
        new["image"] += "-next"
    if value.get("kind") == "ConfigMap" and "metadata" in value:
        new["data"] = {**(value.get("data") or {}), "version": "next"}
    return new


def two_versions(chart):
    """`chart` with more objects, and its next version, which drops most of those again."""
    old = [make.deployment("sentinel", claim="old-cache", config="old-notes", account="old-user"),
           make.claim("old-cache"), make.deployment("old-store"),
           make.config_map("old-notes", make.PRE, weight=-99),
           make.account("old-user", make.PRE, weight=-99)]
    return chart + old, changed(chart + [make.deployment("sentinel")])
