"""What a run waits for, and what it says when that fails, on the real control plane."""

import base64
import shlex

import pytest

from control_plane import wait_until
from objects import POST, PRE, crd, deployment, job, make
from shop import deploy, diff, lifecycle, uninstall
from support import hookfilter, load, run, tool


def test_wait_before_post_waits_for_what_helm_does_and_wait_only_for_workloads(cluster):
    definition = crd("Database")
    version = definition["spec"]["versions"][0]
    version["schema"]["openAPIV3Schema"]["x-kubernetes-preserve-unknown-fields"] = True
    chart = [definition, *load(lifecycle("not-ready-kinds"))]
    hookfilter("apply", "-n", cluster.namespace(), "--wait", "--timeout=1m", stdin=chart)

    ns = cluster.namespace()
    for label, path, status in [
        ("PersistentVolumeClaim/data", "/api/v1/namespaces/{}/persistentvolumeclaims/data/status",
         {"phase": "Bound"}),
        ("Service/lb", "/api/v1/namespaces/{}/services/lb/status",
         {"loadBalancer": {"ingress": [{"ip": "127.0.0.9"}]}}),
    ]:
        assert label in deploy(ns, chart, "--wait-before-post", "--timeout=2s", code=1).err.split(
            "timed out")[1]
        assert cluster.request(path.format(ns), "PATCH", {"status": status})[0] == 200
    assert "Provisioning" in deploy(ns, chart, "--wait-before-post", "--timeout=2s", code=1).err
    assert not cluster.has_run(ns, "register-")
    chart[1]["status"]["conditions"][0]["status"] = "True"
    deploy(ns, chart, "--wait-before-post")
    assert cluster.has_run(ns, "register-")


def test_an_api_service_has_to_be_available(cluster):
    ns = cluster.namespace()
    spec = {"group": "late.example.com", "version": "v1", "groupPriorityMinimum": 1,
            "versionPriority": 1, "service": {"name": "absent", "namespace": ns},
            "insecureSkipTLSVerify": True}
    chart = [make("apiregistration.k8s.io/v1", "APIService", "v1.late.example.com", spec=spec)]
    said = deploy(ns, chart, "--wait-before-post", "--timeout=3s", code=1).err
    uninstall(ns)
    assert "ServiceNotFound" in said


def test_an_on_delete_stateful_set_is_not_waited_for(cluster):
    ns = cluster.namespace()
    deploy(ns, lifecycle("on-delete-stateful-set"), "--wait-before-post", "--timeout=1m")
    assert cluster.has_run(ns, "unseal-")


def test_a_deployment_fails_at_its_progress_deadline(cluster):
    said = deploy(cluster.namespace(), lifecycle("progress-deadline"), "--wait", code=1).err
    assert "Deployment/stuck failed" in said and "ProgressDeadlineExceeded" in said


@pytest.mark.parametrize("build, hook", [(job, PRE), (deployment, None)], ids=["job", "deployment"])
def test_a_timeout_says_what_holds_the_pod_back(cluster, build, hook):
    chart = [build("one", hook, image="example.com/missing")]
    said = deploy(cluster.namespace(), chart, "--wait", "--timeout=5s", code=1).err
    assert "ImagePullBackOff" in said.split("timed out")[1]


def test_a_timeout_shows_no_events_of_the_previous_job(cluster):
    ns = cluster.namespace()
    assert 'serviceaccount "absent"' in deploy(
        ns, [job("seed", PRE, account="absent")], "--timeout=5s", code=1).err
    said = deploy(ns, [job("seed", PRE, image="example.com/hang")], "--timeout=2s", code=1).err
    assert "timed out" in said and "absent" not in said


def test_the_resume_command_gets_past_a_failed_task_and_a_new_password(cluster):
    def chart(image, password):
        return [make("v1", "Secret", "db", stringData={"password": password}),
                job("seed", POST, image=image, policy="hook-succeeded")]
    ns = cluster.namespace()
    said = hookfilter("apply", "-n", ns, stdin=chart("example.com/fail", "hunter2-one"), code=1).err
    run(*shlex.split(said.split("first run: ")[1].splitlines()[0]))
    hookfilter(*shlex.split(said.split("input to: hookfilter")[1]),
               stdin=chart("example.com/app", "hunter2-two"))
    assert cluster.contents(ns) == {"Secret/db"}


def test_secrets_are_kept_or_overwritten_by_key(cluster):
    def chart(value):
        return [make("v1", "Secret", "db", stringData={"password": value, "salt": value})]
    ns = cluster.namespace()
    deploy(ns, chart("hunter2-one"))
    said = deploy(ns, chart("hunter2-two"), "--secrets=keep",
                  "--secrets=Secret/db/password=overwrite").err
    assert "Secret/db (salt)" in said and "hunter2" not in said
    data = cluster.get(ns, "secret/db")["data"]
    assert {key: base64.b64decode(value) for key, value in data.items()} == {
        "password": b"hunter2-two", "salt": b"hunter2-one"}


def test_of_a_repeated_variable_the_last_counts(cluster):
    ns = cluster.namespace()
    assert "LOG" in deploy(ns, lifecycle("repeated-env")).err
    (container,) = cluster.get(ns, "deploy/web")["spec"]["template"]["spec"]["containers"]
    assert container["env"] == [{"name": "LOG", "value": "debug"}]
    diff(ns, lifecycle("repeated-env"))


def test_an_aggregated_role_keeps_the_rules_that_its_controller_gave_it(cluster):
    ns, chart = cluster.namespace(), lifecycle("aggregated-role")
    deploy(ns, chart)
    wait_until(lambda: cluster.get(ns, "clusterrole/audit-agg")["rules"])
    diff(ns, chart)
    deploy(ns, chart)
    assert run(tool("kubectl"), "get", "clusterrole/audit-agg", "-o=json").json["rules"]
