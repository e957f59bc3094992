"""Tasks keep Helm's order, nothing hangs for it, and one release does not change another's plan."""

import random

import pytest

from generated import SEEDS, chart_of_tasks
from objects import POST, PRE, config_map, deployment, job
from oracle import (awaited_tasks, consumer_of, deadlocks, events, helm_pairs, late_needs,
                    original_label, unreported_races)
from support import (ARGO, FIXTURES, annotations, dump, hookfilter, label, load, messages,
                     phases_and_findings, tool, wave)

EVENTS = ["install", "upgrade", "sync"]


def check_order(chart, target, event, *flags):
    """Checks one output, and returns it with its stderr and its consumer's moments."""
    result = hookfilter("-t", target, "-e", event, *flags, stdin=chart)
    output = result.objects
    moment, precedes = consumer_of(target, output)
    key = ARGO + "sync-wave" if target == "argocd" else "helm.sh/hook-weight"
    assert unreported_races(helm_pairs(chart, event, key), output, precedes, result.err) == []
    assert deadlocks(chart, output, moment) == []
    assert late_needs(output, moment, event) == []
    assert hookfilter("-t", target, "-e", event, stdin=result.raw).raw == result.raw
    return {original_label(item): item for item in output}, result.err, moment


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp"])
@pytest.mark.parametrize("seed", SEEDS)
def test_tasks_keep_their_order_and_nothing_hangs(seed, target):
    chart = chart_of_tasks(random.Random(seed))
    for event in EVENTS:
        found, stderr, moment = check_order(chart, target, event)
        assert target != "kapp" or event == "sync" or "[lost-order]" not in stderr
        # A post task may call any workload that does not wait.
        for name, item in found.items():
            if item["kind"] == "Job" and "Deployment/db" in found:
                (before,) = [task for task in chart if label(task) == name]
                is_post = not any(word.startswith("pre") for word in events(before))
                assert not is_post or moment(item) >= moment(found["Deployment/db"])


@pytest.mark.parametrize("seed", SEEDS)
def test_an_authors_sync_wave_changes_only_by_a_reported_repair(seed):
    def written(objects):
        return {original_label(item): annotations(item)[ARGO + "sync-wave"] for item in objects
                if ARGO + "sync-wave" in annotations(item)}

    chart = chart_of_tasks(random.Random(seed), sync_waves=True)
    found, stderr, moment = check_order(chart, "argocd", "sync", "-v")
    changed = {name for name, _ in written(chart).items() - written(found.values()).items()}
    assert changed == {name for message in messages(stderr) for name in message.objects
                       if (message.status, message.rule) == ("repaired", "author-wave")}
    assert not any(name.startswith("Deployment/") for name in changed)
    kept = hookfilter("-t", "argocd", "--disable=author-wave", stdin=chart).objects
    assert written(chart).items() <= written(kept).items()

    for task in (task for web in chart for task in awaited_tasks(web, chart)):
        if "Deployment/db" in found and moment(found[label(task)]) < moment(found["Deployment/db"]):
            assert f"{label(task)} runs after Deployment/db under Helm" in stderr

    waves = hookfilter("plan", "-t", "argocd", "--format=json", "--disable=immutable-job",
                       stdin=chart).json["waves"]
    moments = [[moment(found[f"{o['kind']}/{o['name']}"]) for o in w["objects"]] for w in waves]
    assert all(max(a) < min(b) for a, b in zip(moments, moments[1:]))


@pytest.mark.parametrize("apart", ["namespace", "chart"])
@pytest.mark.parametrize("seed", SEEDS)
def test_another_release_changes_no_phase_and_no_finding(seed, apart):
    rng = random.Random(seed)
    if apart == "namespace":
        first, second = (dump(chart_of_tasks(rng, ns=ns)) for ns in "ab")
    else:
        first, second = (
            dump(chart_of_tasks(rng)).replace("---\n", f"---\n# Source: {name}/t.yaml\n")
            for name in "ab")
        for name in ("web", "worker", "shared", "db", "create", "seed", "setup", "notify"):
            second = second.replace(name, name + "2" if name != "setup" else "x-setup")
    for target in ("plain", "argocd", "kapp", "helm", "flux", "cso", "apply"):
        alone = phases_and_findings(first, "-t", target)
        together = phases_and_findings(first + second, "-t", target, like=alone, lines=first)
        assert together == alone


@pytest.mark.parametrize("flag, stays", [
    ("-q", False), ("--disable=author-wave", True), ("--disable=late-dependency", True),
    ("--move=ConfigMap/cfg=main", True), ("--move=Job/db-migrate=post", True)])
def test_the_user_can_keep_an_authors_wave(flag, stays):
    result = hookfilter("-t", "argocd", flag, FIXTURES / "order/author-wave-of-support.yaml")
    assert annotations(result.find("ConfigMap/"))[ARGO + "sync-wave"] == ("5" if stays else "0")
    if "ConfigMap/cfg, which comes later [" in result.err:
        assert "repaired" not in result.err


def test_a_task_that_the_user_moves_to_main_takes_the_earlier_ones_along():
    chart = [deployment(), job("a", POST), job("b", POST), job("c", POST)]

    def waves(*flags):
        result = hookfilter("--move=Job/b=main", *flags, stdin=chart)
        assert ("Helm runs Job/a, then Job/b." in result.err) == bool(flags)
        return [wave(result.find(name)) for name in ("Deployment/", "Job/a", "Job/b", "Job/c")]
    assert waves() == [-1, -1, 0, 1]
    assert waves("--move=Job/a=post") == waves("--disable=task-order") == [0, 1, 0, 2]


def test_tasks_that_go_along_with_one_for_upgrades_still_find_what_they_may_call():
    chart = [deployment(init=["job", "c"]), deployment("db"), job("a", POST), job("b", POST),
             job("c", "post-upgrade")]
    found, _, moment = check_order(chart, "plain", "sync")
    assert moment(found["Deployment/db"]) <= moment(found["Job/a"]) < moment(found["Job/b"])


def test_a_lost_order_fails_strict_until_it_is_accepted():
    path = FIXTURES / "rules/lost-order/trips.yaml"
    assert hookfilter("--strict", "-t", "helm", path, code=1).out == ""
    hookfilter("--strict", "-t", "helm", "--disable=lost-order", path)
    hookfilter("--strict", "-t", "argocd", path)


def test_apply_runs_the_tasks_that_it_moves_in_helms_order(cluster):
    ns = cluster.namespace()
    chart = load((FIXTURES / "order/earlier-task-overtaken.yaml").read_text())
    chart[0]["spec"]["template"]["metadata"]["annotations"] = {"test/needs-job": "db-migrate"}
    hookfilter("apply", "-n", ns, "--wait-before-post", "--strict", stdin=chart)
    assert cluster.audit(ns) == [
        "create deployments/web", "create jobs/create-database", "create jobs/db-migrate"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_plan_shows_what_the_layout_or_the_run_does(seed, tmp_path):
    chart = chart_of_tasks(random.Random(seed))

    def planned(*flags):
        waves = hookfilter("plan", "--format=json", *flags, stdin=chart).json["waves"]
        return [[f"{item['kind']}/{item['name']}" for item in w["objects"]] for w in waves]

    def labels_in(directory):
        return sorted(label(item) for path in directory.rglob("*-*.yaml")
                      for item in load(path.read_text()))

    hookfilter("split", "--layout=flux", "-o", tmp_path, "--path=.", stdin=chart)
    chain = load((tmp_path / "flux-kustomizations.yaml").read_text())
    waves = planned("-t", "flux")
    for link in chain[:-1]:
        names = []  # In a long chain, a wave of support joins the next.
        while len(names) < len(labels_in(tmp_path / link["spec"]["path"])):
            assert not any(name.startswith(("Job/", "Deployment/")) for name in names)
            names += waves.pop(0)
        assert labels_in(tmp_path / link["spec"]["path"]) == sorted(names)
    assert waves == []

    hookfilter("split", "--layout=cso", "--slots=5", "-o", tmp_path / "cso", stdin=chart)
    stages = load((tmp_path / "cso/clusteraddon.yaml").read_text())[0]["addonStages"]
    for steps, event in zip(stages.values(), ("install", "upgrade")):
        applied = [name for step in steps if step["action"] == "apply"
                   for name in labels_in(tmp_path / "cso" / step["name"])]
        assert [name for name in applied if name.startswith("Job/")] == [
            name for name in sum(planned("-t", "cso", "-e", event), []) if name.startswith("Job/")]

    lines = hookfilter("apply", "--dry-run", "--wait-before-post", stdin=chart,
                       env={"KUBECTL": tool("kubectl")}).out.splitlines()
    assert [line.split(": apply ")[1] for line in lines if ": apply " in line] == sum(
        planned("-t", "apply", "--wait-before-post"), [])


def test_kapp_refuses_more_groups_than_it_can_order_in_linear_space():
    def chart(count):
        return [config_map(f"c{i}", PRE, weight=i) for i in range(count)]
    hookfilter("-t", "kapp", stdin=chart(100))
    result = hookfilter("-t", "kapp", stdin=chart(101), code=2)
    assert result.out == "" and "the limit for kapp is 100" in result.err
    assert "the limit for kapp is 100" in hookfilter("plan", "-t", "kapp", stdin=chart(101)).err
