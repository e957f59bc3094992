"""The faults that Argo CD's engine has shown. Each fails in the model first, on stored output."""

import pytest

from models.argocd import ArgoCD, has_option, is_hook, wave_of
from models.cluster import Cluster, Stop, Truth, key_of, unhashed
from objects import POST, PRE, account, config_map, deployment, job, make, secret
from support import FIXTURES, annotations, hookfilter, label, load

CASES = FIXTURES / "argocd"
STORED = FIXTURES / "released/81f3b06/argocd"


def key(text, ns="demo"):
    kind, name = text.split("/")
    return kind, ns, name


OP, WEB, WIDGET = key("Deployment/op"), key("Deployment/web"), key("Widget/w")
OPERATED = Truth(operators={"Widget": OP})


class Life:
    """An application that has been given the first of its outputs."""

    def __init__(self, outputs, truth):
        self.outputs = outputs
        self.cluster = Cluster([item for output in outputs for item in output], truth)
        self.argo = ArgoCD(self.cluster)

    def sync(self, version=0):
        return self._outcome(self.argo.deploy, version)

    def sync_all(self):
        return all(self.sync(version) == "succeeds" for version in range(len(self.outputs)))

    def delete(self):
        return self._outcome(self.argo.delete, -1)

    def runs(self, task):
        return [unhashed(one) for what, one in self.cluster.log if what == "succeed"].count(
            key(f"Job/{task}"))

    def _outcome(self, action, version):
        try:
            action(self.outputs[version])
        except Stop as stop:
            return stop.how
        self.cluster.settle()
        return "succeeds"


def syncs(life):
    return life.sync_all()


def is_deleted(life):
    return life.sync_all() and life.delete() == "succeeds" and not any(
        kind in ("Widget", "Deployment") for kind, _, _ in life.cluster.live)


def fails_with_its_task(life):
    life.cluster.fails = lambda task: task[2] != "warm"
    return life.sync() == "fails"


def runs_the_new_hooks(life):
    return (life.sync_all() and life.runs("db-migrate") == 2
            and key("Secret/login") in life.cluster.live)


def starts_an_auto_sync(life):
    return life.sync() == "succeeds" and life.argo.starts_auto_sync(life.outputs[1])


def runs_once(life):
    return life.sync_all() and life.sync_all() and life.runs("keygen") == 1


def runs_each_version_once(life):
    if not life.sync_all():
        return False
    life.cluster.expire(86400)
    life.argo.idle(life.outputs[1])
    return life.runs("reindex") == 2


def can_try_again(life):
    life.cluster.refuses = lambda item: item["kind"] == "Widget"
    first = life.sync()
    life.cluster.refuses = lambda item: False
    return (first, life.sync()) == ("fails", "succeeds")


def backs_up_first(life):
    order = [key_of(item) for item in life.outputs[0]]
    return syncs(life) and order.index(key("Job/backup")) < order.index(key("StatefulSet/db"))


def keeps_the_order(life):
    log = life.cluster.log
    return syncs(life) and log.index(("succeed", key("Job/migrate-schema"))) < log.index(
        ("start", key("Job/migrate-data")))


def prunes_the_resource(life):
    return life.sync_all() and WIDGET not in life.cluster.live


@pytest.mark.parametrize("case, is_right, truth", [
    ("becomes-hook", runs_the_new_hooks, None),
    ("dropped-task-holds-claim", is_deleted, None),
    ("hook-alone-changes", starts_an_auto_sync, None),
    ("hook-crd-before-task", syncs, Truth(needs={
        key("Job/fill"): [key("CustomResourceDefinition/widgets.example.test")]})),
    ("hook-namespace-before-task", syncs,
     Truth(needs={key("Job/fill"): [key("Namespace/tenants")]})),
    ("install-only-task", runs_once, None),
    ("job-ttl", runs_each_version_once, None),
    ("kept-resource-finalizer", is_deleted, OPERATED),
    ("kept-webhook", is_deleted,
     Truth(guards={key("ValidatingWebhookConfiguration/op"): ("Secret", [OP])})),
    ("kept-workload-holds-claim", is_deleted, None),
    ("large-crd", syncs, None),
    ("main-needs-checked-resource", can_try_again, Truth(needs={WEB: [WIDGET]})),
    ("main-needs-late-resource", can_try_again, Truth(needs={WEB: [WIDGET]})),
    ("moved-task-fails", fails_with_its_task, None),
    ("moved-tasks-behind-database", keeps_the_order, None),
    ("own-backup-before-database", backs_up_first, None),
    ("prune-operator", prunes_the_resource, OPERATED),
    ("run-once-last-wave", fails_with_its_task, None),
    ("run-once-support", syncs, None)], ids=lambda value: value if isinstance(value, str) else "")
def test_a_fault_is_reproduced_and_mended(case, is_right, truth):
    def texts(folder):
        return [path.read_text().replace("PADDING", "x" * 300_000)
                for path in sorted(folder.glob(f"{case}*.yaml"))]
    flags = ["--role=ValidatingWebhookConfiguration/op=durable"] if case == "kept-webhook" else []
    outputs = [hookfilter("-t", "argocd", *flags, stdin=text).out
               for text in texts(CASES)]
    assert not is_right(Life(list(map(load, texts(STORED))), truth))
    assert is_right(Life(list(map(load, outputs)), truth))
    assert [hookfilter("-t", "argocd", stdin=text).out for text in outputs] == outputs


def life_of(*charts):
    return Life([load(hookfilter("-t", "argocd", stdin=chart).out) for chart in charts], None)


@pytest.mark.xfail(strict=True, reason="fixtures/argocd/run-once-last-wave.yaml: a task that runs "
                                       "once and has failed stays failed until it is deleted")
def test_a_sync_tries_a_failed_install_task_again():
    life = life_of((CASES / "run-once-last-wave.yaml").read_text())
    assert fails_with_its_task(life)
    life.cluster.fails = lambda task: False
    assert life.sync() == "succeeds"


def test_an_autoscaler_goes_with_its_workload():
    scaler = make("autoscaling/v2", "HorizontalPodAutoscaler", "web",
                  spec={"scaleTargetRef": {"kind": "Deployment", "name": "web"}})
    life = life_of([job("seed", POST), deployment(init=["job", "seed"]), deployment("db"), scaler])
    assert {label(item): wave_of(item) for item in life.outputs[0]} == {
        "Job/seed": 0, "Deployment/db": 0, "Deployment/web": 1, label(scaler): 1}
    assert syncs(life)


def test_a_task_that_has_to_keep_its_name_is_replaced_when_it_changes():
    def chart(image):
        return [job("seed-data", "pre-install", image=image), deployment(init=["job", "seed-data"]),
                config_map("notes", value="see job/seed-data", immutable=True)]
    life = life_of(chart("app:1"), chart("app:2"))
    (task,) = [item for item in life.outputs[0] if label(item) == "Job/seed-data"]
    assert not is_hook(task) and has_option(task, "Force=true") and syncs(life)


def checksums(*hooks):
    objects = hookfilter("-t", "argocd", stdin=[*hooks, deployment(), account("web")]).objects
    return {label(item): annotations(item)["hookfilter/checksum"] for item in objects
            if "hookfilter/checksum" in annotations(item)}


@pytest.mark.parametrize("hooks_with, values", [
    (lambda value: [job("a", PRE, image=value)], ("app:1", "app:2")),
    (lambda value: [job("a", PRE, args=[value])], ("--up", "--down")),
    (lambda value: [job("a", PRE, env={"LEVEL": value})], ("info", "debug")),
    (lambda value: [job("a", PRE, secret=value)], ("one", "two")),
    (lambda value: [job("a", PRE, config="c"), config_map("c", PRE, value)], ("up 1", "up 2"))])
def test_the_checksum_follows_what_the_hooks_do(hooks_with, values):
    first, second = (checksums(*hooks_with(value)) for value in values)
    assert list(first) == ["ServiceAccount/web"] and first != second


@pytest.mark.parametrize("hooks_with, values", [
    (lambda value: [job(f"a-{value}", PRE)], ("xkqab", "mouse")),
    (lambda value: [job("a", PRE, notes={"rollme": value})], ("abcde", "fghij")),
    (lambda value: [job("a", PRE, env={"ADMIN_PASSWORD": value})], ("abcde", "fghij")),
    (lambda value: [job("a", PRE, env={"SEED": value})], ("ZcWdrczJlc", "RucmvvEDXL")),
    (lambda value: [job("a", PRE, args=[f"--at={value}"])],
     ("2026-01-02T03:04:05Z", "2026-11-12T13:14:15Z")),
    (lambda value: [job("a", PRE, secret="s"), secret("s", PRE, value)], ("one", "two"))])
def test_the_checksum_leaves_out_what_differs_between_renders(hooks_with, values):
    first, second = (checksums(*hooks_with(value)) for value in values)
    assert first and first == second
