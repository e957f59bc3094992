"""Real charts, from the directory that HOOKFILTER_CORPUS names. Skipped without it."""

import functools
import json
import re
import sys
from pathlib import Path

import pytest

from objects import POST, PRE, binding, deployment, job, role
from oracle import (bare, consumer_of, deadlocks, events, helm_pairs, is_taken, is_task,
                    late_needs, must_last, original_label, unreported_races)
from support import (ARGO, BINARY, CORPUS, MORE_CHARTS, ROOT, annotations, dump, hookfilter, label,
                     load, phases_and_findings, planned_waves, run, said, tool, wave)

pytestmark = pytest.mark.skipif(not CORPUS, reason="HOOKFILTER_CORPUS is not set")


@functools.lru_cache(maxsize=1)
def inputs(chart):
    return load(chart.read_text())


def on(name, *flags, **options):
    return hookfilter(*flags, Path(CORPUS) / f"{name}.yaml", **options)


def found_by(report, *rules):
    return {finding["object"] for finding in report["findings"] if finding["rule"] in rules}


def key(item):
    return original_label(item), item["metadata"].get("namespace")


def test_each_event_has_the_right_objects_and_is_stable(chart, tmp_path):
    (tmp_path / "kustomization.yaml").write_text("resources: [output.yaml]\n")
    for event in ("install", "upgrade", "rollback", "sync"):
        result = hookfilter("-e", event, chart)
        assert hookfilter("-e", event, stdin=result.raw).raw == result.raw
        (tmp_path / "output.yaml").write_bytes(result.raw)
        assert ("[repeated-key]" in result.err) == (chart.stem == "old-etcd")
        run(tool("kustomize"), "build", tmp_path, "-o", tmp_path / "built")

        # With these two off, nothing but annotations may change.
        output = hookfilter("-e", event, "--disable=immutable-job,job-ttl", chart).objects
        carried = must_last(inputs(chart)) if event in ("upgrade", "rollback") else set()
        wanted = [item for item in inputs(chart) if is_taken(item, event) or label(item) in carried]
        wanted.sort(key=lambda item: not events(item))
        assert {label(o): bare(o) for o in output} == {label(o): bare(o) for o in wanted}
        assert len(output) == len({key(item) for item in wanted})
        assert not [k for item in output for k in annotations(item) if "helm.sh/hook" in k]
        assert late_needs(output, wave, event) == []
        assert list(map(wave, output)) == sorted(map(wave, output))


def test_tasks_keep_their_order_and_nothing_hangs(any_chart):
    chart = inputs(any_chart)
    for target, event in (("plain", "install"), ("plain", "upgrade"), ("argocd", "sync"),
                          ("kapp", "sync")):
        flags = ["-t", target, "-e", event, "--disable=install-only"]
        result = hookfilter(*flags, any_chart)
        output = result.objects
        moment, precedes = consumer_of(target, output)
        assert not [k for item in output for k in annotations(item) if "helm.sh/hook" in k
                    and (target != "plain" or k == "helm.sh/hook")]
        assert unreported_races(helm_pairs(chart, event), output, precedes, result.err) == []
        assert deadlocks(chart, output, moment) == []
        assert late_needs(output, moment, event) == []
        tasks = [o for o in output if "hookfilter/hook" in annotations(o) and is_task(o)]
        assert target == "plain" or not [t for t in tasks if "ttlSecondsAfterFinished" in t["spec"]]
        assert hookfilter(*flags, stdin=result.raw).raw == result.raw


def test_another_chart_changes_no_phase_and_no_finding(any_chart):
    """The other has a migration before main and after it, and a workload that waits for one."""
    other = dump([job("x-migrate", PRE), job("a-init", POST, weight=-99),
                  deployment("x", POST, weight=99), deployment("y", init=["wait-for-migrations"]),
                  binding("x", "default"), role("x")])
    other = other.replace("---\n", "---\n# Source: other/templates/all.yaml\n")
    text = any_chart.read_text()
    for flags in (["-e", "sync"], ["-t", "argocd", "-n", "demo"], ["-t", "helm"]):
        alone = phases_and_findings(text, *flags)
        assert phases_and_findings(text + "\n" + other, *flags, like=alone, lines=text) == alone


def test_the_bundles_hold_every_object_and_kustomize_builds_each_directory(chart, tmp_path):
    hookfilter("split", "--per-object", "-o", tmp_path / "bundles", chart)
    hookfilter("split", "--layout=flux", "-o", tmp_path / "flux", chart)
    paths = [*(tmp_path / "bundles").glob("*/*-*.yaml"), *tmp_path.glob("bundles/hooks/*")]
    assert {key(item) for path in paths for item in load(path.read_text())} == set(
        map(key, inputs(chart)))
    for folder in [path.parent for path in tmp_path.rglob("[Kk]ustomization*")]:
        run(tool("kustomize"), "build", folder, "-o", tmp_path / "built")


def test_helm_renders_the_static_charts_back_to_the_planned_objects(chart, tmp_path):
    def by_label(objects):
        return {label(item): bare(item, "hookfilter/") for item in objects}

    def without_hashes(text):
        for task in filter(is_task, inputs(chart)):
            name = task["metadata"]["name"]
            text = re.sub(rf"\b{name[:54].rstrip('-')}-[0-9a-f]{{8}}\b", name, text)
        return text

    hookfilter("split", "--layout=chart", "-o", tmp_path / "chart", chart)
    hookfilter("split", "--layout=cso", "--slots=2", "-o", tmp_path / "cso", chart)
    as_chart = by_label(hookfilter("-t", "helm", chart).objects)
    as_cso = by_label(hookfilter("--disable=wait-deadlock", "-t", "plain", "--no-waves",
                                 chart).objects)
    for item in as_cso.values():
        if item["kind"] == "Job" and events(next(o for o in inputs(chart) if key(o) == key(item))):
            item["spec"].pop("ttlSecondsAfterFinished", None)
    steps = [path.parent for path in tmp_path.glob("cso/*/templates")
             if "upgrade" not in path.parent.name]
    for helm in ("helm3", "helm4"):
        def render(directory):
            return run(tool(helm), "template", "--include-crds", directory).objects
        assert by_label(render(tmp_path / "chart")) == as_chart
        rendered = by_label(json.loads(without_hashes(json.dumps(
            [item for step in steps for item in render(step)]))))
        assert {name: rendered[name] for name in as_cso} == as_cso


def test_the_uninstall_job_is_only_in_its_own_bundle(tmp_path):
    uninstall = "tigera-operator-uninstall"
    assert f"Job/{uninstall}" not in on("tigera-operator").labels
    assert on("tigera-operator", "--only", "pre-delete").labels == [f"Job/{uninstall}"]
    on("tigera-operator", "split", "-o", tmp_path / "bundles")
    on("tigera-operator", "split", "--layout=cso", "-o", tmp_path / "cso")
    assert [path for path in tmp_path.rglob("*.*") if uninstall in path.read_text()] == [
        tmp_path / "bundles/hooks/pre-delete.hook"]


@pytest.mark.parametrize("name, task", [
    ("airflow-community", "demo-db-migrations"), ("bitnami-airflow", "demo-airflow-setup-db"),
    ("bitnami-kong", "demo-kong-migrate"), ("bitnami-mastodon", "demo-mastodon-init"),
    ("cockroachdb", "demo-cockroachdb-init"), ("openfga", "demo-openfga-migrate")])
def test_a_migration_runs_with_the_last_workloads(name, task):
    result = on(name, "-e", "sync")
    assert wave(result.find(f"Job/{task}")) == max(
        wave(item) for item in result.objects if item["kind"] in ("Deployment", "StatefulSet"))


@pytest.mark.parametrize("name", ["ingress-nginx", "cert-manager", "gatekeeper", "karpenter",
                                  "kong", "posthog"])
def test_other_post_tasks_stay_after_main(name):
    post = {label(item) for item in inputs(Path(CORPUS) / f"{name}.yaml")
            if is_task(item) and events(item) & {"post-install", "post-upgrade"}}
    waves = {original_label(item): wave(item) for item in on(name, "-e", "sync").objects}
    assert post and all(waves[task] > 0 for task in post)


@pytest.mark.skipif(not MORE_CHARTS, reason="there is no more-charts beside the corpus")
def test_the_labelled_tasks_run_in_time():
    run(sys.executable, ROOT / "bench/labels.py", MORE_CHARTS[0].parent, BINARY)


@pytest.mark.skipif(not MORE_CHARTS, reason="there is no more-charts beside the corpus")
@pytest.mark.parametrize("name, first, then", [
    ("christianhuth-umami", "StatefulSet/demo-postgresql", "Job/demo-umami-migration"),
    ("christianhuth-umami", "Job/demo-umami-migration", "Deployment/demo-umami"),
    ("phalanx-semaphore", "VaultSecret/", "Job/semaphore"),
    ("apache-skywalking-helm-swck-operator", "Issuer/", "Deployment/"),
    ("apache-skywalking-helm-swck-operator", "Certificate/", "Deployment/"),
    ("anchore-anchore-engine", "Deployment/demo-postgresql", "Job/demo-pre-upgrade-job"),
    ("anchore-anchore-engine", "Job/demo-pre-upgrade-job", "Deployment/demo-anchore-engine-")])
def test_a_need_of_a_real_chart_is_met(name, first, then):
    waves = planned_waves((MORE_CHARTS[0].parent / f"{name}.yaml").read_text(), "-t", "argocd")
    early, late = ([n for key, n in waves.items() if key.startswith(start)]
                   for start in (first, then))
    assert max(early) < min(late) or ("Job/" not in first + then and max(early) == min(late))


@pytest.mark.parametrize("name, rule, subject", [
    ("gitlab", "early-delete", "ServiceAccount/demo-shared-secrets"),
    ("bitnami-influxdb", "durable-hook", "PersistentVolumeClaim/demo-influxdb"),
    ("jupyterhub", "leftover-hook", "DaemonSet/hook-image-puller"),
    ("openfga", "missing-dependency", "Job/demo-openfga-migrate")])
def test_lint_finds_the_known_faults(name, rule, subject):
    flags = ["--argocd-version=1.7"] if rule == "early-delete" else []
    assert subject in found_by(on(name, "lint", "--format=json", *flags, code=1).json, rule)


@pytest.mark.parametrize("name", [
    "argo-cd", "cert-manager", "elastic-kibana", "gatekeeper", "gitlab", "old-etcd",
    "ingress-nginx-static-0.34.1", "kube-prometheus-stack-crds", "old-kong", "old-pgadmin",
    "old-prometheus-operator", "tigera-operator"])
def test_lint_passes_a_sound_chart(name):
    assert on(name, "lint", code=None).code == 0


@pytest.mark.parametrize("name", ["airflow-community", "bitnami-airflow", "bitnami-kong",
                                  "bitnami-mastodon", "cockroachdb", "openfga"])
def test_lint_fails_a_chart_that_deadlocks(name):
    assert ("warning", "wait-deadlock") in said(on(name, "lint", "-e", "install", code=1).out)


@pytest.mark.parametrize("name", ["old-velero", "old-vsphere-cpi"])
def test_a_chart_without_hooks_and_jobs_gets_no_finding(name):
    assert on(name, "lint").out == "no findings\n"


@pytest.mark.parametrize("name", ["gitlab", "old-prometheus-operator",
                                  "ingress-nginx-static-0.34.1"])
def test_for_old_argo_cd_support_outlives_its_jobs(name):
    output = on(name, "-t", "argocd", "--argocd-version", "1.6").objects
    support = [item for item in output if ARGO + "hook" in annotations(item) and not is_task(item)]
    assert {"ServiceAccount", "Role", "RoleBinding"} <= {item["kind"] for item in support}
    assert {annotations(item)[ARGO + "hook-delete-policy"] for item in support} == {
        "BeforeHookCreation"}
