"""`apply` waits for what an object needs, on an API server that really calls webhooks."""

import base64
import contextlib
import http.server
import json
import ssl
import threading
import time

import pytest

from control_plane import ControlPlane, free_port, wait_until
from objects import PRE, crd, deployment, job, make
from support import FIXTURES, case, hookfilter, load, run, tool

pytestmark = pytest.mark.xdist_group("readiness")  # They share a control plane.


@pytest.fixture(scope="module")
def control_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("cluster"), calls_webhooks=True) as running:
        yield running


def slow(chart, kind):
    """The chart, with workloads of this kind that take two seconds to become ready."""
    for item in chart:
        if item["kind"] == kind:
            item["spec"]["template"]["metadata"]["annotations"] = {"test/seconds": "2"}
    return chart


@contextlib.contextmanager
def in_the_background(work):
    stopping = threading.Event()
    thread = threading.Thread(target=work, args=[stopping])
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


class Backend(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.admitted.append(review["request"]["name"])
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": True}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())


@contextlib.contextmanager
def served_webhook(cluster, ns, name, folder, lag=0):
    """The case, whose webhook answers `lag` seconds after its Pod is ready; and what it admits."""
    port, admitted = free_port(), []
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=op", "-addext",
        f"subjectAltName=DNS:op.{ns}.svc", "-keyout", folder / "key", "-out", folder / "cert")
    chart = slow(load(case(name)), "Deployment")
    (configuration,) = [item for item in chart if "webhooks" in item]
    chart[1]["spec"]["ports"] = [{"port": port}]
    configuration["webhooks"][0]["clientConfig"] = {
        "service": {"name": "op", "namespace": ns, "port": port},
        "caBundle": base64.b64encode((folder / "cert").read_bytes()).decode()}

    def serve(stopping):
        wait_until(lambda: stopping.is_set() or cluster.serves(ns, "op"))
        if stopping.wait(lag):
            return
        address = cluster.request(f"/api/v1/namespaces/{ns}/services/op")[1]["spec"]["clusterIP"]
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "cert", folder / "key")
        with http.server.HTTPServer((address, port), Backend) as server:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.timeout, server.admitted = 0.1, admitted
            while not stopping.is_set():
                server.handle_request()

    try:
        with in_the_background(serve):
            yield chart, admitted
    finally:
        cluster.request("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/op",
                        "DELETE")


@pytest.mark.parametrize("name, flags", [("webhook-and-its-resource", []),
                                         ("webhook-and-post-resource", []),
                                         ("webhook-and-post-resource", ["--wait"])])
def test_a_resource_is_sent_once_its_webhook_answers(cluster, name, flags, tmp_path):
    ns = cluster.namespace()
    with served_webhook(cluster, ns, name, tmp_path, lag=1) as (chart, admitted):
        result = hookfilter("apply", "-n", ns, "--timeout=30s", *flags, stdin=chart)
        assert cluster.get(ns, "widget/w") and cluster.serves(ns, "op")
        assert result.err.index("wait for Deployment/op") < result.err.index("apply Widget/w")
        # The API server may take a moment to learn of a webhook, but it calls it for the upgrade.
        hookfilter("apply", "-e", "upgrade", "-n", ns, stdin=[
            {**item, "spec": {"size": 2}} if item["kind"] == "Widget" else item for item in chart])
        assert "w" in admitted


def test_without_the_rule_the_webhook_refuses_it_and_with_it_a_late_one_is_retried(cluster,
                                                                                   tmp_path):
    ns = cluster.namespace()
    with served_webhook(cluster, ns, "webhook-and-post-resource", tmp_path, lag=3) as (chart, seen):
        chart.append(job("pause", "post-install", weight=-1))
        chart[-1]["spec"]["template"]["metadata"] = {"annotations": {"test/seconds": "0.5"}}
        failed = hookfilter("apply", "-n", ns, "--disable=early-webhook", stdin=chart, code=1)
        assert "failed calling webhook" in failed.err and not seen
        hookfilter("apply", "-e", "install", "-n", ns, stdin=chart)
        assert seen == ["w"]


def test_a_migration_finds_its_database(cluster):
    chart = slow(load(case("pre-task-needs-database")), "StatefulSet")
    chart[-1]["spec"]["backoffLimit"] = 0
    assert "Job/migrate failed" in hookfilter("apply", "-n", cluster.namespace(),
                                              "--disable=late-service", stdin=chart, code=1).err
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=chart)
    assert cluster.get(ns, "job/migrate")["status"]["succeeded"] == 1
    assert "apply Job/migrate" in hookfilter("apply", "-e", "upgrade", "-n", ns, stdin=chart).err


def test_a_need_is_ready_in_its_new_version_before_its_user_is_sent(cluster):
    ns = cluster.namespace()
    for event, image in (("install", "example.com/a"), ("upgrade", "example.com/b")):
        chart = [deployment(image=image), job("seed", image=image),
                 deployment("store", image=image)]
        lines = hookfilter("apply", "-e", event, "-n", ns, "--needs=Deployment/web=Job/seed",
                           "--needs=Deployment/web=Deployment/store", stdin=chart).err
        assert (lines.index("apply Deployment/store")
                < lines.index("wait for Job/seed, Deployment/store")
                < lines.index("apply Deployment/web"))
        assert cluster.get(ns, "job/seed")["status"]["succeeded"] == 1


def test_an_ordinary_job_is_replaced_exactly_when_it_changes(cluster):
    ns = cluster.namespace()

    def apply(event, text, *flags, **options):
        hookfilter("apply", "-e", event, "-n", ns, *flags, stdin=text, **options)
        return cluster.get(ns, "job/schema-1")["metadata"]["uid"]
    chart = case("ordinary-job-changes")
    changed = chart.replace("app:1", "app:2")
    first = apply("install", chart)
    assert apply("upgrade", chart) == first
    assert apply("upgrade", changed.replace("Never", "Sometimes"), code=1) == first
    assert apply("upgrade", changed, "--disable=ordinary-job", code=1) == first
    assert apply("upgrade", changed) != first


def test_a_workflow_is_awaited_and_run_again(cluster):
    definition = crd("Workflow")
    definition["metadata"]["name"] = "workflows.argoproj.io"
    definition["spec"]["group"] = "argoproj.io"
    definition["spec"]["versions"][0].update(name="v1alpha1", schema={"openAPIV3Schema": {
        "type": "object", "x-kubernetes-preserve-unknown-fields": True}})
    ns, runs, phases = cluster.namespace(), set(), iter(["Succeeded", "Failed"])
    path = f"/apis/argoproj.io/v1alpha1/namespaces/{ns}/workflows/migrate"

    def be_the_controller(stopping):
        while not stopping.wait(0.3):
            code, found = cluster.request(path)
            if code == 200 and found["metadata"]["uid"] not in runs:
                runs.add(found["metadata"]["uid"])
                cluster.request(path, "PATCH", {"status": {"phase": next(phases), "message": "oh"}})

    chart = [definition, *load(case("workflow-hook"))]
    with in_the_background(be_the_controller):
        hookfilter("apply", "-n", ns, stdin=chart)
        assert cluster.request(path)[1]["status"]["phase"] == "Succeeded"
        result = hookfilter("apply", "-e", "upgrade", "-n", ns, stdin=chart, code=1)
    assert len(runs) == 2 and "Workflow/migrate failed: status.phase is Failed: oh" in result.err


def test_a_resource_waits_for_the_crd_that_a_task_creates(cluster):
    ns = cluster.namespace()

    def define(stopping):
        wait_until(lambda: stopping.is_set() or cluster.has_run(ns, "install-crds"))
        time.sleep(1)
        cluster.request("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "POST",
                        crd("Bee"))

    with in_the_background(define):
        hookfilter("apply", "-n", ns,
                   stdin=[job("install-crds", PRE), make("example.com/v1", "Bee", "b")])
    assert cluster.get(ns, "bee/b")


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_crd_among_templates_fails_under_helm_and_the_cure_works(cluster, helm, tmp_path):
    ns = cluster.namespace()
    chart = case("crd-and-resource-under-helm").replace("example.test", f"{helm}.test")
    split = ["split", "--layout=chart", "-o", tmp_path]
    assert "--move 'Widget/.*=drop'" in hookfilter(*split, stdin=chart).err
    assert "no matches for kind" in run(tool(helm), "install", "a", tmp_path, "-n", ns, code=1).err
    hookfilter(*split, "--strict", "--move=Widget/.*=drop", stdin=chart)
    run(tool(helm), "install", "a", tmp_path, "-n", ns, "--wait")
    hookfilter(*split, stdin=chart)
    run(tool(helm), "upgrade", "a", tmp_path, "-n", ns)
    assert cluster.get(ns, f"widgets.{helm}.test")


def condition(name, **more):
    return {"conditions": [{"type": name, "status": "True", **more}]}


@pytest.mark.parametrize("kind, early, done", [
    ("postgres-operator.crunchydata.com/v1beta1/PostgresCluster",
     {"instances": [{"replicas": 1, "readyReplicas": 1}, {"replicas": 2, "readyReplicas": 1}]},
     {"instances": [{"replicas": 2, "readyReplicas": 2}]}),
    ("bitnami.com/v1alpha1/SealedSecret", {}, condition("Synced")),
    ("objectbucket.io/v1alpha1/ObjectBucketClaim", {"phase": "Pending"}, {"phase": "Bound"}),
    ("cert-manager.io/v1/Issuer", condition("Ready", observedGeneration=0),
     condition("Ready", observedGeneration=9))])
def test_a_resource_is_ready_only_when_its_row_says_so(cluster, kind, early, done):
    api, name = kind.rsplit("/", 1)
    cluster.define(kind)
    ns = cluster.namespace()

    def apply(status, code):
        hookfilter("apply", "-e", "install", "-n", ns, "--timeout=1s" if code else "--timeout=60s",
                   f"--needs=Deployment/web={name}/x", code=code,
                   stdin=[make(api, name, "x", status=status), deployment()])
    apply(early, 1)
    assert cluster.contents(ns) == set()
    apply(done, 0)


@pytest.mark.parametrize("reason, code", [("JobFailed", 1), ("JobComplete", 0)])
def test_a_sql_job_that_is_complete_may_have_failed(cluster, reason, code):
    cluster.define("k8s.mariadb.com/v1alpha1/SqlJob")
    web, task = load((FIXTURES / "evidence/failed-sql-job.yaml").read_text())
    result = hookfilter("apply", "-n", cluster.namespace(), code=code,
                        stdin=[web, {**task, "status": condition("Complete", reason=reason)}])
    assert ("JobFailed" in result.err) == bool(code)
