"""Evidence is read as an engineer would: commands, and not words; what is seen, before a guess."""

import pytest

from objects import (CLEANED, POST, PRE, config_map, crd, deployment, job, make, namespace, service,
                     webhook)
from support import ARGO, FIXTURES, annotations, dump, findings, hookfilter, planned_waves


def evidence(name):
    return (FIXTURES / "evidence" / f"{name}.yaml").read_text()


def shell(script):
    return ["sh", "-c", script]


def charts(**objects):
    return "".join(dump(items).replace("---\n", f"---\n# Source: {name}/templates/all.yaml\n")
                   for name, items in objects.items())


def is_in_order(chart, order, *flags):
    """`order` is labels, with `<` or `<=` between them."""
    waves, words = planned_waves(chart, "-e", "sync", *flags), order.split()
    return all(waves[a] < waves[b] or (sign == "<=" and waves[a] == waves[b])
               for a, sign, b in zip(words[::2], words[1::2], words[2::2]))


@pytest.mark.parametrize("target", ["plain", "argocd"])
@pytest.mark.parametrize("name, order, is_repaired", [
    ("allowed-hosts-is-no-call", "Job/assets < Deployment/web", False),
    ("bucket-in-config-file", "Deployment/store <= Job/make-bucket <= Deployment/web", True),
    ("check-is-not-awaited", "Deployment/web < Job/check-config", False),
    ("comment-is-no-evidence", "Deployment/web < Job/make-bucket", False),
    ("crd-from-another-chart", "Job/install-crds < Widget/w", True),
    ("delete-is-no-wait", "Job/reset < Deployment/web < Job/report", False),
    ("injected-ca-comes-later", "Issuer/self <= Certificate/ca < Widget/w", True),
    ("name-against-call", "Job/db-migrate <= Deployment/web < Job/migrate-dashboards", True),
    ("name-against-rollout-wait", "Deployment/web < Job/migrate", False),
    ("script-on-path", "Job/seed <= Deployment/web", True),
    ("upgrade-task-before-bootstrap", "Job/init-migrations < Job/upgrade-migrations", True),
    ("validation-is-not-needed", "Deployment/web < Job/validate-schema", False)])
def test_a_case_has_the_order_in_its_comment(name, order, is_repaired, target):
    assert is_in_order(evidence(name), order, "-t", target)
    assert is_repaired == any(repaired and rule != "immutable-job" for rule, _, repaired
                              in findings(evidence(name), "-e", "sync", "-t", target))


@pytest.mark.parametrize("name, warned", [
    ("kuma-sidecar", []), ("native-sidecar", []), ("vault-agent-sidecar", ["Job/seed"])])
def test_only_a_sidecar_that_stays_gets_a_warning(name, warned):
    assert [task for rule, task, _ in findings(evidence(name)) if rule == "mesh-sidecar"] == warned


def test_a_job_named_after_its_content_passes_strict():
    result = hookfilter("-t", "argocd", "--strict", stdin=evidence("job-named-after-its-content"))
    assert "warning" not in result.err


@pytest.mark.parametrize("flags", ["-t argocd", "-t kapp", "-e sync"])
def test_a_workflow_loses_its_ttl(flags):
    result = hookfilter(*flags.split(), stdin=evidence("workflow-ttl"))
    assert "ttlStrategy" not in result.find("Workflow/")["spec"]


@pytest.mark.parametrize("script, waits", [
    ("kubectl wait --for=condition=complete job/load-data", True),
    ("until kubectl get job load-data -o jsonpath='{.a[?(@.b==1)]}'; do sleep 1; done", True),
    ("n=$(kubectl -n demo get jobs.batch load-data)", True),
    ("cat <<EOF\nit's slow\nEOF\nkubectl wait \\\n  job load-data", True),
    ("kubectl wait --for=delete job/load-data", False),
    ("kubectl label job load-data seen=yes", False),
    ("kubectl wait -n other job/load-data", False),
    ("echo 'the job load-data comes later'", False),
    ("# kubectl wait job/load-data\ntrue", False),
    ("true # wait for job load-data", False)])
def test_a_script_is_read_as_commands(script, waits):
    chart = [deployment(init=shell(script)), job("load-data", POST)]
    assert is_in_order(chart, "Job/load-data <= Deployment/web", "-n", "demo") == waits


@pytest.mark.parametrize("script, calls", [
    ("curl -f http://db:5432", True),
    ("while true; do if nc -z db 5432; then break; fi; done", True),
    ("if ! pg_isready -h db; then exit 1; fi", True),
    ("if pg_isready -h db; then pg_dump -h db; fi", False),
    ("pg_isready -h db || exit 0; pg_dump -h db", False),
    ("serve --allowed-hosts=db:5432", False),
    ("true # curl http://db:5432", False)])
def test_a_call_counts_unless_the_script_does_without_it(script, calls):
    chart = [job("task", PRE, args=shell(script)), deployment("db"), service("db", 5432)]
    assert is_in_order(chart, "Deployment/db < Job/task") == calls


@pytest.mark.parametrize("text", ["# wait for job load-data\ntrue", "true # a job like load-data"])
def test_a_comment_neither_gets_a_new_name_nor_prevents_one(text):
    web = deployment(args=shell(text))
    result = hookfilter("-e", "upgrade", stdin=[job("load-data", PRE), web])
    assert result.find("Job/load-data-") and result.find("Dep") == web


def test_a_script_that_another_runs_counts():
    scripts = make("v1", "ConfigMap", "c", data={"a.sh": ". ./b.sh", "b.sh": "kubectl wait job/x"})
    chart = [scripts, deployment(init=["sh", "a.sh"], config="c"), job("x", POST)]
    assert is_in_order(chart, "Job/x <= Deployment/web")


@pytest.mark.parametrize("stream, order", [
    ([deployment(ns="a", init=["kubectl", "wait", "-n", "b", "job/x"]), job("x", POST, ns="b")],
     "Job/x <= Deployment/web"),
    ([job("x", PRE, ns="a", args=shell("kubectl rollout status -n b deploy/web")),
      deployment(ns="b")], "Deployment/web < Job/x"),
    ([job("x", PRE, ns="a", env={"DB_HOST": "db.b.svc"}), deployment("db", ns="b"),
      service("db", 5432, ns="b")], "Deployment/db < Job/x"),
    (charts(app=[job("x", PRE, env={"DB_HOST": "db"})], db=[deployment("db"), service("db", 5432)]),
     "Deployment/db < Job/x"),
    (charts(app=[deployment(init=["kubectl", "wait", "job/x"])], db=[job("x", POST)]),
     "Job/x <= Deployment/web"),
    (charts(app=[make("example.com/v1", "Ant", "a")],
            op=[crd("Ant"), deployment("op"), service("op"), webhook("op", "ants")]),
     "Deployment/op < Ant/a")], ids=range(6))
def test_needs_cross_namespaces_and_charts(stream, order):
    assert is_in_order(stream, order)


@pytest.mark.parametrize("kind, is_ordered", [("Mutating", True), ("Validating", False)])
def test_a_webhook_that_may_fail_comes_first_only_if_it_mutates(kind, is_ordered):
    front = {**webhook("op", "ants", failurePolicy="Ignore"), "kind": f"{kind}WebhookConfiguration"}
    chart = [crd("Ant"), make("example.com/v1", "Ant", "a"), deployment("op"), service("op"), front]
    assert is_in_order(chart, f"{front['kind']}/op < Ant/a") == is_ordered


def test_a_task_that_works_in_another_namespace_follows_it_under_argo_cd():
    task = job("x", PRE, args=shell("kubectl create configmap c -n tenants"))
    result = hookfilter("-t", "argocd", stdin=[namespace("tenants"), task])
    assert annotations(result.find("Job/"))[ARGO + "hook"] == "Sync"


def maria(kind, name, **spec):
    return make("k8s.mariadb.com/v1alpha1", kind, name, spec=spec)


def test_a_task_that_calls_a_database_needs_its_users():
    parts = [maria(kind, "app", mariaDbRef={"name": "db"})
             for kind in ("User", "Grant", "Database")]
    chart = [job("x", PRE, env={"DB_HOST": "db"}), maria("MariaDB", "db"), *parts,
             maria("User", "other", mariaDbRef={"name": "elsewhere"})]
    for kind in ("User", "Grant", "Database"):
        assert is_in_order(chart, f"MariaDB/db <= {kind}/app < Job/x < User/other")


def mongo(**spec):
    return make("mongodbcommunity.mongodb.com/v1", "MongoDBCommunity", "db", spec=spec)


@pytest.mark.parametrize("provider, use", [
    (make("acid.zalan.do/v1", "postgresql", "db", spec={"users": {"shop_user": []}}),
     {"secret": "shop-user.db.credentials.postgresql.acid.zalan.do"}),
    (mongo(users=[{"name": "Shop_User", "db": "admin"}]), {"secret": "db-admin-shop-user"}),
    (mongo(statefulSet={"spec": {"serviceName": "mongo"}}), {"env": {"DB_HOST": "mongo"}}),
    (maria("MariaDB", "db"), {"secret": "db-password"}),
    (maria("MariaDB", "db"), {"env": {"DB_HOST": "db-secondary"}}),
    (maria("MariaDB", "db", passwordSecretKeyRef={"name": "s", "generate": True}), {"secret": "s"}),
    (make("isindir.github.com/v1alpha3", "SopsSecret", "db",
          spec={"secretTemplates": [{"name": "ENC[AES256_GCM,data:x]"}]}), {"secret": "s"}),
    (make("serving.knative.dev/v1", "Service", "db", spec=deployment()["spec"]),
     {"args": ["curl", "http://db"]})], ids=range(8))
def test_a_task_follows_what_an_operator_provides(provider, use):
    assert is_in_order([job("x", PRE, **use), provider], f"{provider['kind']}/db < Job/x")


def test_the_secret_of_a_provider_class_needs_a_pod_that_mounts_it():
    provider = make("secrets-store.csi.x-k8s.io/v1", "SecretProviderClass", "vault",
                    spec={"secretObjects": [{"secretName": "s"}]})
    web = deployment()
    web["spec"]["template"]["spec"]["volumes"] = [
        {"name": "v", "csi": {"volumeAttributes": {"secretProviderClass": "vault"}}}]
    task = job("x", PRE, secret="s")
    assert is_in_order([provider, web, task], "SecretProviderClass/vault <= Deployment/web < Job/x")
    assert not any(repaired for _, _, repaired in findings([provider, task]))


@pytest.mark.parametrize("user", [
    deployment(secret="s"),
    make("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "w",
         notes={"cert-manager.io/inject-ca-from-secret": "default/s"}),
    make("networking.k8s.io/v1", "Ingress", "web", spec={"tls": [{"secretName": "s"}]})])
def test_a_provider_lives_as_long_as_its_secret_is_needed(user):
    provider = make("external-secrets.io/v1", "ExternalSecret", "s", PRE, policy=CLEANED)
    result = hookfilter("-t", "argocd", stdin=[provider, user, config_map("c")])
    assert ARGO + "hook" not in annotations(result.find("ExternalSecret/"))


@pytest.mark.parametrize("user, stays", [(job("x", POST, secret="s"), True),
                                         (deployment(secret="s"), True),
                                         (job("x", PRE, secret="s", weight=1), False)])
def test_a_provider_is_not_cleaned_up_before_its_secret_is_used(user, stays):
    chart = [make("external-secrets.io/v1", "ExternalSecret", "s", PRE, policy=CLEANED), user]
    result = hookfilter("-t", "helm", "--strict", stdin=chart)
    assert ("hook-succeeded" not in str(result.find("ExternalSecret/"))) == stays
    assert (("early-delete", "ExternalSecret/s", True) in findings(chart, "-t", "apply")) == (
        stays and user["kind"] == "Job")


@pytest.mark.parametrize("api, kind", [
    ("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent"), ("kyverno.io/v1", "ClusterPolicy"),
    ("argoproj.io/v1alpha1", "ClusterWorkflowTemplate"),
    ("external-secrets.io/v1", "ClusterExternalSecret")])
def test_a_cluster_wide_kind_needs_no_namespace(api, kind, tmp_path):
    result = hookfilter("split", "--layout=flux", "-o", tmp_path, stdin=[make(api, kind, "x")])
    assert "give it with -n" not in result.err
