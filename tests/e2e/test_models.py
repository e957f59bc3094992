"""Never worse than no filter: the life of a release under a model of each consumer."""

import functools
import random

import pytest

from generated import SEEDS, any_chart, chart_of_tasks, two_versions
from models.cluster import Cluster
from models.cso import read_cso
from models.feeds import MODELS, Stream, filtered, model_of, unfiltered
from models.flux import read_flux
from models.helm import Helm
from models.kapp import Kapp
from models.story import Story
from objects import config_map
from support import FIXTURES, hookfilter, load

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

# What no output can prevent, with the rule or the words of the warning that has to say so.
WARNED = {
    "runs an install task": "[install-only]",
    "goes on past the task": "[sync-phase]",
    "prunes before a task": "[sync-phase]",
    "races two tasks": "[lost-order]",
    "leaves a dropped object": "the operator prunes nothing",
}
# These consumers clean up no hook, and Argo CD keeps one that a workload or a delete task uses.
HARMLESS = "leaves a hook that Helm deletes"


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
    flags = ["--run-once"] if case == "argocd-install-only" else []
    mended = filtered(name, charts, tmp_path, *flags, version=version)
    left = {"upgrade: runs an install task"} if flags else (
        {f"deletion: {HARMLESS}"} if version else set())
    assert mended.summary() == left and len(mended.faults) == 6


@pytest.mark.parametrize("case, fault, warning", [
    ("cso-dropped-object", "leaves a dropped object", "no longer has ConfigMap/p-dropped-in-v2;"),
    ("immutable-support", "fails", "[immutable-hook]")])
def test_what_the_operator_cannot_do_is_reproduced_and_said(case, fault, warning, tmp_path):
    charts = list(map(load, texts_of(case)))
    story = filtered("cso", charts, tmp_path)
    assert fault in Story(MODELS["cso"], charts, stored_outputs("cso", case)).faults["upgrade"]
    assert fault in story.faults["upgrade"] and warning in str(story.messages)


def test_that_a_changed_hook_starts_no_auto_sync_is_reproduced_and_said():
    case = "argocd-only-a-hook-changes"
    first, second = stored_outputs("argocd", case)
    argo = MODELS["argocd"](Cluster(first))
    argo.deploy(first)
    assert first != second and not argo.starts_auto_sync(second)
    assert argo.starts_auto_sync([*second, config_map("new")])
    assert "starts an auto-sync" in hookfilter("-t", "argocd", CASES / f"{case}.yaml").err


def is_warned(fault, story):
    return any(line.startswith("hookfilter: warning") and WARNED.get(fault, "\0") in line
               for line in story.messages)


def check_never_worse(chart, consumers, directory):
    charts = two_versions(chart)
    under_helm = Story(functools.partial(Helm, waits=False), charts, charts)
    for name, version in consumers:
        plain = unfiltered(name, charts, version)
        ours = filtered(name, charts, directory / f"{name}{version}", version=version)
        has_warning = any(line.startswith("hookfilter: warning") for line in ours.messages)
        for stage, faults in ours.faults.items():
            for fault, keys in faults.items():
                where = f"{name} {version or ''}, {stage}: {fault}: {keys}"
                if fault == HARMLESS or is_warned(fault, ours):
                    continue
                # A chart that Helm itself cannot run works unfiltered only by accident, such as a
                # test hook that is applied at the install. It has to get a warning.
                is_broken = bool(under_helm.summary()) and has_warning
                works_unfiltered = stage in plain.faults and not (
                    {fault, *STOPS} & plain.faults[stage].keys())
                assert is_broken or not works_unfiltered, where
                # With no warning, all that can go wrong is a claim that nothing at all mounts.
                assert has_warning or under_helm.summary() or all(
                    key[0] == "PersistentVolumeClaim" for key in keys), where
                check_no_hollow_repair(ours, keys if fault == "hangs" else [], where)


def check_no_hollow_repair(story, stuck, where):
    """Whatever hangs is not called repaired, unless it gets a warning too."""
    for kind, _, name in map(story.origin, stuck):
        about = [line for line in story.messages if f": {kind}/{name} " in line]
        assert not about or any(line.startswith("hookfilter: warning") for line in about), where


@pytest.mark.parametrize("path", sorted(
    path for folder in ("consumers", "needs", "order") for path in FIXTURES.glob(f"{folder}/*.yaml")
), ids=lambda path: path.stem)
def test_the_cases_are_never_worse(path, tmp_path):
    check_never_worse(load(path.read_text()), CONSUMERS, tmp_path)


@pytest.mark.parametrize("generate", [any_chart, chart_of_tasks])
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_charts_are_never_worse(seed, generate, tmp_path):
    check_never_worse(generate(random.Random(seed)), CONSUMERS, tmp_path)


def test_real_charts_are_never_worse(any_chart, tmp_path):
    objects = load(any_chart.read_text())
    for item in objects:
        for served in item["spec"].get("versions", []) if "Definition" in item["kind"] else []:
            served.pop("schema", None)  # It only slows the models down.
    check_never_worse(objects, [(name, None) for name in MODELS], tmp_path)


def test_without_its_config_kapp_still_stops_at_a_failed_task(tmp_path):
    careless = functools.partial(Kapp, reads_config=False)
    for case, left in (("kapp-failed-task", {"upgrade: prunes before a task"}),
                       ("kapp-failed-install-only", {"upgrade: prunes before a task",
                                                     "failed install: does not recover"})):
        charts = two_versions(load(texts_of(case)[0]))
        assert filtered("kapp", charts, tmp_path, model=careless).summary() <= left
