"""Never worse than no filter: the life of a release under a model of each consumer."""

import functools
import random
import re

import pytest

from generated import SEEDS, any_chart, chart_of_tasks, made_whole, two_versions
from models.cluster import Cluster, Truth
from models.cso import read_cso
from models.feeds import MODELS, Stream, filtered, model_of, unfiltered
from models.flux import read_flux
from models.helm import Helm
from models.kapp import Kapp
from models.story import Story
from objects import config_map
from support import FIXTURES, hookfilter, load, messages
from wired import wired_chart

CASES = FIXTURES / "consumers"
STORED = FIXTURES / "released/faults"
CONSUMERS = [(name, None) for name in MODELS] + [("argocd", "3.2"), ("argocd", "1.7")]
STOPS = {"hangs", "fails"}

# The consumer, with the version of Argo CD; the case; and what 453957e made go wrong.
FAULTS = [
    ("argocd", "argocd-prune-before-task", "upgrade: prunes before a task"),
    ("argocd", "argocd-prune-mounted-claim", "upgrade: hangs"),
    ("argocd", "argocd-immutable-hook", "upgrade: fails"),
    ("argocd", "argocd-renamed-durable", "upgrade: is out of sync"),
    ("argocd", "argocd-secret-filled-by-task", "install: resets a value"),
    ("argocd-3.2", "argocd-post-delete-support", "deletion: hangs"),
    ("argocd", "argocd-post-delete-support", "deletion: leaves a hook that Helm deletes"),
    ("argocd", "argocd-own-hook-claim", "install: hangs"),
    ("argocd", "argocd-own-hook-needs-secret", "install: hangs"),
    ("argocd", "argocd-install-only", "unchanged sync: runs an install task"),
    ("argocd", "argocd-long-generate-name", "install: fails"),
    ("cso", "cso-slow-upgrade-task", "upgrade: runs a task twice at once"),
    ("kapp", "kapp-failed-task", "failed upgrade: goes on past the task"),
    ("kapp", "kapp-failed-install-only", "failed install: does not recover"),
    ("kapp", "kapp-script-changes", "upgrade: skips a changed task"),
    ("kapp", "immutable-support", "upgrade: fails"),
    ("kapp", "kapp-delete-order", "deletion: races two tasks"),
    ("kapp", "kapp-delete-shared-support", "deletion: fails"),
    ("kapp", "flux-install-only", "deletion: fails"),
    ("flux", "flux-install-only", "failed install: goes on past the task"),
    ("flux", "flux-pod-task", "failed install: goes on past the task"),
    ("flux", "flux-pod-task", "upgrade: skips a changed task"),
    ("flux", "flux-other-namespaces", "install: changes a grant"),
    ("helm", "helm-mention-in-variable", "upgrade: fails"),
]

# What works unfiltered and not filtered. The case of that name in fixtures/known-faults says why.
KNOWN_FAULTS = {
    "needs-test-hook": {
        "kapp install: hangs", "flux install: hangs", "argocd upgrade: hangs",
        "cso install: cannot restart a Pod", "cso unchanged sync: cannot restart a Pod",
        "cso upgrade: cannot restart a Pod"},
    "needs-what-is-deleted": {"kapp deletion: hangs"},
    "task-of-two-phases": {"argocd failed upgrade: goes on past the task"},
    "claim-of-delete-task": {"argocd upgrade: hangs"},
    "operator-waits": {"cso upgrade: leaves a dropped object"}}
# The charts that have one of those faults.
AFFECTED = {**{case: case for case in KNOWN_FAULTS}, **dict.fromkeys(
    ["flux-pod-task", "workflow-hook", "argo-cd", "ingress-nginx", "karpenter", "getredash-redash",
     "redhat-cop-argocd-operator", "redhat-cop-gitops-operator", "wiremind-druid"],
    "operator-waits")}
# What two real charts need beyond their mounts, as their scripts say. These are model-labelled.
TRUTHS = {
    "old-dex": Truth(needs={("Deployment", "demo", "demo-dex"): [
        ("Job", "demo", "demo-dex-grpc-certs")]}),
    "banzaicloud-cadence": Truth(needs={
        ("Job", "demo", "demo-cadence-schema-update"): [("StatefulSet", "demo", "demo-cassandra")],
        ("Deployment", "demo", "demo-cadence-frontend"): [
            ("Job", "demo", "demo-cadence-schema-setup")]})}
ORDER_RULE = re.compile(r"wait-deadlock|late-\w+|early-webhook|task-order")
# The operator and Flux clean up no hook, and Argo CD has to keep one that a delete task uses.
LEFTOVER = "leaves a hook that Helm deletes"


def texts_of(case):
    """Two versions of a case. Unless it has a file for each, the second changes one thing."""
    if (CASES / f"{case}-1.yaml").exists():
        return [(CASES / f"{case}-{number}.yaml").read_text() for number in (1, 2)]
    text = (CASES / f"{case}.yaml").read_text()
    if case == "cso-dropped-object":
        return [text, text.rpartition("---")[0]]
    old = next((word for word in ("schema:1", "conf:1") if word in text), "app:1")
    return [text, text.replace(old, old[:-1] + "2")]


def stored_outputs(consumer, case):
    name = consumer.split("-")[0]
    paths = [STORED / consumer / f"{case}-{number}" for number in (1, 2)]
    if name in ("flux", "cso"):
        return [(read_flux if name == "flux" else read_cso)(path) for path in paths]
    streams = [Stream(load(path.with_suffix(".yaml").read_text())) for path in paths]
    if name == "kapp":  # The recipe of that release.
        bundle = load((STORED / consumer / f"{case}-pre-delete.yaml").read_text())
        streams[1] = Stream(streams[1], {"pre-delete": bundle}, app="app-farewell")
    return streams


@pytest.mark.parametrize("consumer, case, fault", FAULTS)
def test_a_fault_of_the_first_release_is_reproduced_and_mended(consumer, case, fault, tmp_path):
    name, _, version = consumer.partition("-")
    charts = list(map(load, texts_of(case)))
    stored = Story(model_of(name, version), charts, stored_outputs(consumer, case))
    assert fault in stored.summary()
    mended = filtered(name, charts, tmp_path, version=version)
    left = {"upgrade: runs an install task"} if case == "argocd-install-only" else (
        {f"deletion: {LEFTOVER}"} if version else set())
    assert mended.summary() == left and len(mended.faults) == 6


@pytest.mark.parametrize("case, fault, warning", [
    ("cso-dropped-object", "leaves a dropped object", "no longer has ConfigMap/p-dropped-in-v2,"),
    ("immutable-support", "fails", "[immutable-hook]")])
def test_what_the_operator_cannot_do_is_reproduced_and_said(case, fault, warning, tmp_path):
    charts = list(map(load, texts_of(case)))
    story = filtered("cso", charts, tmp_path)
    assert fault in Story(MODELS["cso"], charts, stored_outputs("cso", case)).faults["upgrade"]
    assert fault in story.faults["upgrade"] and warning in story.stderr


def test_that_a_changed_hook_starts_no_auto_sync_is_reproduced_and_said():
    case = "argocd-only-a-hook-changes"
    first, second = stored_outputs("argocd", case)
    argo = MODELS["argocd"](Cluster(first))
    argo.deploy(first)
    assert first != second and not argo.starts_auto_sync(second)
    assert argo.starts_auto_sync([*second, config_map("new")])
    assert "never start an auto-sync" in hookfilter("-t", "argocd", CASES / f"{case}.yaml").err


def check_never_worse(chart, consumers, directory, truth=None, known_fault=None):
    """Nothing that works unfiltered fails filtered, whatever the filter has said.

    With a known fault the test is an expected failure, and must go wrong in exactly that way.
    """
    worse = set()
    charts = two_versions(chart)
    # A chart with a truth has an order that works. Any other has one if Helm can run it.
    can_work = truth or not Story(functools.partial(Helm, waits=False), charts, charts).summary()
    for name, version in consumers:
        plain = unfiltered(name, charts, version, truth).faults
        ours = filtered(name, charts, directory / f"{name}{version}", version=version, truth=truth)
        has_warning = "hookfilter: warning" in ours.stderr
        # It says of these tasks that they run again, and why that is taken to do no harm.
        repeats = {name for message in messages(ours.stderr) for name in message.objects
                   if message.rule == "install-only" and "It looks safe to repeat" in message.text}
        for stage, faults in ours.faults.items():
            for fault, keys in faults.items():
                if stage in plain and not {fault, *STOPS} & plain[stage].keys():
                    worse.add(f"{name} {stage}: {fault}")
                is_told = has_warning or fault == "runs an install task" and (
                    {f"{kind}/{task}" for kind, _, task in keys} <= repeats
                    or stage == "upgrade" and "again only if it changes" in ours.stderr)
                assert is_told or not can_work or fault == LEFTOVER, (name, stage, fault, keys)
        repaired = {name for message in messages(ours.stderr) for name in message.objects
                    if message.status == "repaired" and ORDER_RULE.fullmatch(message.rule)}
        stuck = {f"{kind}/{task}" for stage, faults in ours.faults.items() if stage != "deletion"
                 for kind, _, task in map(ours.origin, faults.get("hangs", []))}
        assert not repaired & stuck, f"{name} {version or ''}: called repaired"
    assert worse == KNOWN_FAULTS.get(known_fault, set())
    if known_fault:
        pytest.xfail(f"fixtures/known-faults/{known_fault}.yaml")


@pytest.mark.parametrize("path", sorted(
    path for folder in ("consumers", "needs", "order", "plan", "known-faults")
    for path in FIXTURES.glob(f"{folder}/*.yaml")), ids=lambda path: path.stem)
def test_the_cases_are_never_worse(path, tmp_path):
    check_never_worse(load(path.read_text()), CONSUMERS, tmp_path,
                      known_fault=AFFECTED.get(path.stem))


@pytest.mark.parametrize("generate", [any_chart, chart_of_tasks])
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_charts_are_never_worse(seed, generate, tmp_path):
    rng = random.Random(seed)
    check_never_worse(made_whole(generate(rng), rng), CONSUMERS, tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_wired_charts_are_never_worse(seed, tmp_path):
    chart, truth = wired_chart(random.Random(seed))
    check_never_worse(chart, CONSUMERS, tmp_path, truth)


def test_most_wired_charts_install_only_with_the_filter(tmp_path):
    def installs(story):
        return not STOPS & story.faults["install"].keys()
    before = after = 0
    for seed in range(20):
        chart, truth = wired_chart(random.Random(seed))
        before += installs(unfiltered("argocd", two_versions(chart), truth=truth))
        after += installs(filtered("argocd", two_versions(chart), tmp_path, truth=truth))
    assert before <= 5 and after >= 18


def test_real_charts_are_never_worse(any_chart, tmp_path):
    objects = load(any_chart.read_text())
    for item in objects:
        for served in item["spec"].get("versions", []) if "Definition" in item["kind"] else []:
            served.pop("schema", None)  # It only slows the models down.
    check_never_worse(objects, [(name, None) for name in MODELS], tmp_path,
                      TRUTHS.get(any_chart.stem), AFFECTED.get(any_chart.stem))


def test_without_its_config_kapp_still_stops_at_a_failed_task(tmp_path):
    careless = functools.partial(Kapp, reads_config=False)
    for case, left in (("kapp-failed-task", {"upgrade: prunes before a task"}),
                       ("kapp-failed-install-only", {"upgrade: prunes before a task",
                                                     "failed install: does not recover"})):
        charts = two_versions(load(texts_of(case)[0]))
        assert filtered("kapp", charts, tmp_path, model=careless).summary() <= left
