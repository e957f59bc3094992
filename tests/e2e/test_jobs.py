"""Tasks that are not hook Jobs, and the sidecars of tasks."""

import re

import pytest

from objects import POST, PRE, deployment, job, make, namespace
from oracle import pod_of
from oracle import OURS, bare
from support import ARGO, annotations, case, findings, hookfilter, load

TASK = "--role=Job/.*=task"


def flux_objects(folder, chart, *flags):
    hookfilter("split", "--layout=flux", "-n", "app", "-o", folder, *flags, stdin=chart)
    return [item for path in folder.glob("*/*-*.yaml") for item in load(path.read_text())]


@pytest.mark.parametrize("api, kind", [("argoproj.io/v1alpha1", "Workflow"),
                                       ("tekton.dev/v1", "TaskRun"),
                                       ("tekton.dev/v1", "PipelineRun")])
def test_a_run_of_a_custom_kind_is_a_task(api, kind, tmp_path):
    def chart(version):
        return [make(api, kind, "seed", PRE, spec={"serviceAccountName": "a", "version": version}),
                make("v1", "ServiceAccount", "a")]
    result = hookfilter("-t", "argocd", stdin=chart(1))
    marks = annotations(result.find(kind))
    assert result.labels == ["ServiceAccount/a", f"{kind}/seed"]
    assert marks[ARGO + "hook-delete-policy"] == "BeforeHookCreation"
    assert ARGO + "hook" in marks and ARGO + "sync-options" not in marks
    marks = annotations(hookfilter("-t", "kapp", stdin=chart(1)).find(kind))
    assert marks["kapp.k14s.io/update-strategy"] == "always-replace"
    assert len({hookfilter("-e", "upgrade", stdin=chart(n)).labels[0] for n in (1, 2)}) == 2

    # Flux would update it in place, so it needs a new name as well.
    names = {item["metadata"]["name"] for n in (1, 2) for item in flux_objects(tmp_path, chart(n))}
    assert len(names - {"a"}) == 2
    (check,) = load((tmp_path / "flux-kustomizations.yaml").read_text())[-2]["spec"][
        "healthCheckExprs"]
    assert check["kind"] == kind and "Succeeded" in check["current"] and check["failed"]


def test_a_workflow_is_never_made_permanent(tmp_path):
    assert hookfilter("-e", "rollback", "--allow-empty", stdin=case("workflow-hook")).out == ""
    hookfilter("split", "--layout=cso", "-o", tmp_path, stdin=case("workflow-hook"))
    assert "task.status.phase == 'Succeeded'" in (tmp_path / "clusteraddon.yaml").read_text()


@pytest.mark.parametrize("flags, stays", [("-e sync", False), ("-t argocd", False),
                                          ("-t kapp", False), ("-e upgrade", True),
                                          ("-t helm", True)])
def test_an_ordinary_job_loses_its_ttl_under_a_reconciler(flags, stays):
    assert ("ttlSeconds" in hookfilter(*flags.split(), stdin=case("ordinary-job-ttl")).out) == stays


def test_kapp_and_flux_replace_a_changed_job_and_the_others_get_the_cure(tmp_path):
    chart = case("ordinary-job-changes")
    assert annotations(hookfilter("-t", "kapp", "--strict", stdin=chart).find("Job/schema-1"))[
        "kapp.k14s.io/update-strategy"] == "fallback-on-replace"
    (item,) = flux_objects(tmp_path, chart, "--strict")
    assert annotations(item) == {"kustomize.toolkit.fluxcd.io/force": "enabled"}
    for flags in (["-e", "sync"], ["-e", "upgrade"], ["-t", "argocd"], ["-t", "helm"]):
        result = hookfilter(*flags, stdin=chart)
        assert [bare(item, (ARGO,)) for item in result.objects] == load(chart)
        assert "--role 'Job/schema-1=task'" in result.err
        cured = [hookfilter(*flags, "--strict", "--role=Job/schema-1=task",
                            stdin=[*load(text), deployment()]).find("Job/")
                 for text in (chart, chart.replace("app:1", "app:2"))]
        assert annotations(cured[0]).get(ARGO + "hook") == "Sync" or (
            cured[0]["metadata"]["name"] != cured[1]["metadata"]["name"])
    assert findings(chart, "-e", "install") == set()


@pytest.mark.parametrize("ending, passes", [
    ("2024-10-10-09-41", True), ("20241010094155", True), ("1728553260", True), ("x7k2p", True),
    ("8f9b3198-cb65-4345-a465-011c3e947272", True), ("9a8a9ee", True),
    ("1", False), ("v1beta1", False), ("oauth2", False), ("mysql", False), ("1-2-3", False)])
def test_a_name_that_changes_by_itself_is_recognised(ending, passes):
    chart = [job(f"init-{ending}")]
    assert ("date or a random part" in hookfilter("lint", stdin=chart, code=None).out) == passes
    (name,) = hookfilter("-t", "kapp", TASK, stdin=chart).labels
    assert re.fullmatch("Job/init-[0-9a-f]{8}", name) if passes else name == f"Job/init-{ending}"


def test_as_tasks_such_jobs_are_named_after_their_content():
    def names(text):
        return set(hookfilter("-e", "sync", "--strict", TASK, stdin=text).labels)
    chart = case("ordinary-job-random-name")
    assert len(names(chart)) == 2
    assert names(chart.replace("09-41", "11-07").replace("8f9b", "0000")) == names(chart)
    assert not names(chart.replace("app:1", "app:2")) & names(chart)


def test_the_copies_of_such_a_name_and_the_waits_for_it_follow():
    def output(name):
        task = job(name)
        task["spec"]["template"]["metadata"] = {"name": name, "labels": {"run": name}}
        return hookfilter("-e", "sync", TASK, stdin=[task, deployment(init=["job", name])])
    result = output("seed-2024-10-10")
    assert result.out == output("seed-2025-01-01").out
    assert pod_of(result.find("Deployment/"))["initContainers"][0]["args"][1] == result.find(
        "Job/")["metadata"]["name"]


def test_no_sidecars_opts_every_task_out_and_nothing_else():
    chart = [job("seed", PRE), job("bye", "pre-delete"), job("plain"), deployment(),
             make("v1", "Pod", "check", POST, spec={"containers": [{"name": "c"}]}),
             make("argoproj.io/v1alpha1", "Workflow", "w", PRE, spec={})]
    result = hookfilter("-t", "argocd", "--no-sidecars", stdin=chart)
    for metadata in (result.find("Job/seed")["spec"]["template"]["metadata"],
                     result.find("Job/bye")["spec"]["template"]["metadata"],
                     result.find("Pod/")["metadata"], result.find("Work")["spec"]["podMetadata"]):
        assert metadata["labels"] == {"sidecar.istio.io/inject": "false",
                                      "kuma.io/sidecar-injection": "disabled"}
        assert metadata["annotations"]["linkerd.io/inject"] == "disabled"
        assert metadata["annotations"]["consul.hashicorp.com/connect-inject"] == "false"
    assert [bare(result.find(name), (ARGO, *OURS))
            for name in ("Job/plain", "Deployment/")] == chart[2:4]
    assert hookfilter("-e", "sync", stdin=chart[:1]).labels != hookfilter(
        "-e", "sync", "--no-sidecars", stdin=chart[:1]).labels


def test_a_finding_suggests_it_where_injection_is_on():
    assert "--no-sidecars" in hookfilter(stdin=case("mesh-sidecar")).err
    assert findings(case("mesh-sidecar"), "--no-sidecars") == {
        ("mesh-sidecar", "Job/cert-create", True)}
    meshed = namespace("app", notes={"linkerd.io/inject": "enabled"})
    task = job("seed", PRE)
    assert findings([meshed, task], "-n", "app") and not findings([meshed, task], "-n", "other")
    task["spec"]["template"]["metadata"] = {"annotations": {"linkerd.io/inject": "disabled"}}
    assert not findings([meshed, task], "-n", "app")
