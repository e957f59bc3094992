"""What needs what: chains of tasks, Services, providers, webhooks, run-time CRDs and claims."""

import base64

import pytest

from objects import (POST, PRE, account, binding, claim, config_map, crd, deployment, job, make,
                     role, secret, service, webhook)
from oracle import argo_moment, kapp_precedes
from support import (ARGO, FIXTURES, annotations, case, findings, hookfilter, label,
                     planned_waves)

CASES = sorted(path.stem for path in (FIXTURES / "needs").glob("*.yaml"))
DATABASE = [service("store", 5432), deployment("store", image="postgres")]
APP = [service("web"), deployment("web")]
OPERATOR = [crd("Ant"), service("op", 443), deployment("op")]
ANT = make("example.com/v1", "Ant", "queen")
SKIP = "SkipDryRunOnMissingResource=true"


def sync_options(result):
    return {label(o): annotations(o).get(ARGO + "sync-options", "") for o in result.objects}


def permitted(name, group, resources, verbs):
    """A ServiceAccount and its RBAC."""
    rules = [{"apiGroups": group.split(), "resources": resources.split(), "verbs": verbs.split()}]
    return [account(name), binding(name, name), role(name, rules=rules)]


@pytest.mark.parametrize("name, flags, order", [
    ("bucket-task", "-t argocd", "Job/minio-make-bucket-job = StatefulSet/logs"),
    ("claim-of-post-task", "-t argocd",
     "Deployment/web < PersistentVolumeClaim/reports = Job/report"),
    ("cleanup-task", "-t argocd", "Job/acl-init < Job/acl-init-cleanup"),
    ("crd-from-subscription", "-t argocd", "Subscription/op < Thing/t"),
    ("crd-from-task", "-t argocd", "Job/wait-crd < Widget/default"),
    ("pre-task-needs-database", "-e install",
     "Secret/pg < Service/pg = StatefulSet/pg < Job/migrate"),
    ("pre-task-needs-database", "-e sync", "Secret/pg < Service/pg = StatefulSet/pg < Job/migrate"),
    ("pre-task-needs-database", "-e upgrade", "Job/migrate < Service/pg = StatefulSet/pg"),
    ("pre-upgrade-calls-service", "-e sync", "Service/docs = Deployment/docs < Job/drain"),
    ("pre-upgrade-scales-down", "-e sync",
     "ServiceAccount/engine < Job/scale-down < Deployment/engine"),
    ("secret-from-external-secret", "-e install", "ExternalSecret/db < Job/migrate"),
    ("secret-from-post-certificate", "-e sync", "Certificate/serving = Deployment/operator"),
    ("secret-from-post-certificate", "-t helm", "Certificate/serving < Deployment/operator"),
    ("task-calls-workload", "-e sync", "Deployment/app < Job/app-smtp-setup"),
    ("task-waits-for-task", "-e sync", "Job/ks-service < Job/ks-endpoints = Deployment/api"),
    ("webhook-and-its-resource", "-e sync",
     "Deployment/op < ValidatingWebhookConfiguration/op < Widget/w"),
    ("webhook-and-post-resource", "-t apply",
     "Deployment/op < ValidatingWebhookConfiguration/op < Widget/w"),
    ("word-inside-argument", "-e sync", "Deployment/auth < Job/markers-post"),
])
def test_a_case_has_its_order(name, flags, order):
    waves = planned_waves(case(name), *flags.split())
    words = order.split()
    for first, relation, then in zip(words[::2], words[1::2], words[2::2]):
        assert waves[first] < waves[then] if relation == "<" else waves[first] == waves[then]


@pytest.mark.parametrize("name", CASES)
def test_a_second_pass_changes_nothing(name):
    for flags in ("-e install", "-e sync --no-sidecars", "-t argocd", "-t kapp", "-t helm"):
        result = hookfilter(*flags.split(), stdin=case(name))
        assert hookfilter(*flags.split(), stdin=result.raw).out == result.out, flags


@pytest.mark.parametrize("name", ["no-workload", "task-calls-workload", "word-inside-argument",
                                  "cleanup-task"])
def test_a_task_that_nothing_waits_for_is_no_deadlock(name):
    assert not [f for f in findings(case(name), "-t", "argocd") if f[0] == "wait-deadlock"]


def test_a_finding_quotes_its_evidence_or_says_that_it_guesses():
    assert "the variable DEPENDENCY_JOBS of init container wait names it" in hookfilter(
        "-v", stdin=case("task-waits-for-task")).err
    guessed = [job("app-init", POST), deployment()]
    assert "a guess from its name." in hookfilter("-v", stdin=guessed).err
    assert ", on a guess [wait-deadlock]" in hookfilter(stdin=guessed).err


def test_all_that_a_pod_spec_names_comes_before_it():
    waves = planned_waves(case("more-pod-references"), "-n", "app")
    task = waves.pop("Job/warm")
    assert len(waves) == 8 and max(waves.values()) < task


@pytest.mark.parametrize("kind, name, is_needed", [
    ("Group", "system:serviceaccounts:app", True), ("Group", "system:serviceaccounts", True),
    ("User", "system:serviceaccount:app:default", True), ("User", "someone", False),
    ("Group", "system:serviceaccounts:other", False),
    ("User", "system:serviceaccount:app:other", False)])
def test_rbac_reaches_a_task_through_groups_and_users(kind, name, is_needed):
    grant = {**binding("r", ""), "subjects": [{"kind": kind, "name": name}]}
    waves = planned_waves([job("seed", PRE), grant, role("r")], "-n", "app")
    assert (waves["Role/r"] < waves["Job/seed"]) == is_needed


def test_every_kind_of_workload_keeps_the_hooks_that_it_uses():
    labels = hookfilter("-e", "upgrade", stdin=case("more-workload-kinds")).labels
    assert len([name for name in labels if name.startswith("ConfigMap/")]) == 7


def test_a_chain_of_waits_is_followed_through_scripts_and_against_the_weights():
    script = make("v1", "ConfigMap", "scripts", data={"wait.sh": "kubectl wait job/create\n"})
    chart = [deployment(init=["job", "db-seed"]), script, job("unrelated", POST, weight=2),
             job("db-seed", POST, weight=1, init=["sh", "/scripts/wait.sh"], config="scripts"),
             job("create", POST, weight=3)]
    waves = planned_waves(chart, "-e", "sync")
    assert waves["Job/create"] <= waves["Job/db-seed"] == 0 < waves["Job/unrelated"]
    result = hookfilter("-t", "kapp", stdin=chart)
    assert kapp_precedes(result.find("Job/create"), result.find("Job/db-seed"))
    assert not kapp_precedes(result.find("Job/db-seed"), result.find("Job/create"))


def test_the_first_sync_has_the_task_that_a_task_for_upgrades_waits_for():
    chart = [job("check", "pre-upgrade", init=["job", "db-seed"]), job("db-seed", POST)]
    assert planned_waves(chart, "-e", "sync") == {"Job/db-seed": -2, "Job/check": -1}
    assert planned_waves(chart, "-e", "upgrade") == {"Job/db-seed": -2, "Job/check": -1}
    # Where the Job keeps its name, the task finds the one that the last event has left.
    assert planned_waves(chart, "-t", "kapp", "-e", "upgrade") == {
        "Job/check": -1, "Job/db-seed": 1}


def test_a_verb_in_a_tasks_command_is_no_wait():
    chart = [job("first", PRE, init=["manage.py", "migrate"]), job("migrate", POST)]
    assert planned_waves(chart) == {"Job/first": -1, "Job/migrate": 1}


def test_a_task_that_calls_a_workload_does_not_precede_what_that_waits_for():
    chart = [service("web"), deployment(init=["job", "db-seed"]), job("db-seed", POST, weight=2),
             job("register", POST, weight=1, args=["curl", "http://web/register"])]
    assert planned_waves(chart, "-t", "kapp")["Job/register"] > 0


@pytest.mark.parametrize("task, others", [
    (job("migrate", PRE, args=["psql", "-h", "store"]), []),
    (job("migrate", PRE, env={"URL": "jdbc:postgresql://store.app.svc.cluster.local/x"}), []),
    (job("migrate", PRE, env={"PGHOST": "store-0.store"}), []),
    (job("migrate", PRE, config="c"), [config_map("c", value="db:\n  host: store\n")]),
    (job("migrate", PRE, secret="s"), [make("v1", "Secret", "s", data={
        "url": base64.b64encode(b"postgres://app:hunter2-one@store/app").decode()})]),
])
def test_a_task_finds_its_database_ready(task, others):
    chart = [task, *others, *DATABASE, *APP]
    waves = planned_waves(chart, "-n", "app")
    assert waves["Deployment/store"] < waves["Job/migrate"] < waves["Deployment/web"] == 0
    assert "hunter2" not in hookfilter("plan", "-v", "-n", "app", stdin=chart).out


@pytest.mark.parametrize("objects", [
    [job("migrate", PRE, env={"BASE_URL": "http://web:80"}), *APP],
    [job("migrate", PRE, env={"BASE_URL": "http://web:80"}, image="flyway"), *APP],
    [job("migrate", PRE, args=["--base-url=http://web:80"]), *APP],
    [job("migrate", PRE, args=["wait-for-it db:5432 -- web migrate --url http://web:80"]), *APP],
    [job("migrate", PRE, args=["curl -O http://example.com/x.sql && web migrate"]), *APP],
    [job("migrate", PRE, args=["echo now curl http://web:80"]), *APP],
    [job("seed", PRE, config="c", image="x"), config_map("c", PRE, value="url: http://web"), *APP],
    [job("migrate", PRE, env={"DB_NAME": "store", "DB_HOST": "store.example.com"}), *DATABASE],
    [job("migrate", PRE, env={"DB_HOST": "store.other.svc"}), *DATABASE],
    [job("certs", PRE, account="a", args=["create", "--host=store.app.svc", "--secret=tls"]),
     account("a", PRE), binding("r", "a", PRE), service("store", 5432),
     deployment("store", secret="tls")],
])
def test_a_mere_mention_moves_no_workload(objects):
    waves = planned_waves(objects, "-n", "app")
    assert {wave for name, wave in waves.items() if name.startswith("Deployment/")} == {0}


@pytest.mark.parametrize("options", [
    {"args": ["until nc -z web 80; do sleep 1; done"]}, {"init": ["wget", "-q", "web/health"]},
    {"args": ['curl -f "${API}/drain"'], "env": {"API": "http://web"}},
    {"env": {"API_URL": "http://web"}, "image": "client"}])
def test_a_task_that_really_calls_the_application_gets_it(options):
    waves = planned_waves([job("drain", PRE, **options), *APP])
    assert waves["Deployment/web"] == waves["Service/web"] < waves["Job/drain"]


def test_a_provider_brings_the_operator_of_its_own_chart():
    definition = crd("SealedSecret")
    definition["spec"]["group"] = "bitnami.com"
    chart = [definition, *permitted("op", "bitnami.com", "sealedsecrets", "watch"), deployment(),
             deployment("op", account="op"), make("bitnami.com/v1alpha1", "SealedSecret", "key"),
             job("seed", PRE, secret="key")]
    waves = planned_waves(chart)
    assert waves["Role/op"] <= waves["Deployment/op"] < waves["Job/seed"] < waves["Deployment/web"]


def test_what_the_called_workload_calls_and_mounts_comes_too():
    chart = [job("migrate", PRE, env={"DB_HOST": "pool"}), service("pool", 6432), claim("data"),
             deployment("pool", env={"SERVER": "store:5432"}), service("store", 5432),
             deployment("store", claim="data")]
    waves = planned_waves(chart)
    assert waves["PersistentVolumeClaim/data"] == waves["Deployment/store"] < waves["Job/migrate"]


def test_a_task_that_initialises_its_server_does_not_wait_for_it():
    chart = [job("store-init", PRE, env={"DB_HOST": "store"}, image="postgres"), *DATABASE]
    waves = planned_waves(chart)
    assert waves["Deployment/store"] == waves["Job/store-init"]


def test_nothing_is_called_repaired_while_the_database_stays_late():
    chart = case("pre-task-needs-database")
    assert findings(chart, "--move=StatefulSet/pg=main") == {
        ("late-service", "Job/migrate", False)}
    assert ("late-service", "Job/migrate", False) in findings(chart, "-t", "helm")


def test_at_the_first_sync_a_task_for_upgrades_follows_what_the_install_prepares():
    chart = [job("up-migrations", "pre-upgrade", weight=-9, env={"DB_HOST": "store"}, secret="key"),
             job("first-migrations", env={"DB_HOST": "store"}), *DATABASE, *APP,
             job("keys", PRE, account="a"), account("a", PRE), binding("r", "a", PRE)]
    waves = planned_waves(chart, "-e", "sync")
    assert max(waves["Job/keys"], waves["Job/first-migrations"]) < waves["Job/up-migrations"] < 0
    assert waves["Deployment/web"] == 0


@pytest.mark.parametrize("api, kind, spec, provided", [
    ("external-secrets.io/v1", "ExternalSecret", {}, "x"),
    ("bitnami.com/v1alpha1", "SealedSecret", {}, "x"),
    ("cert-manager.io/v1", "Certificate", {"secretName": "tls"}, "tls"),
    ("secrets.hashicorp.com/v1beta1", "VaultStaticSecret", {"destination": {"name": "v"}}, "v"),
    ("ricoberger.de/v1alpha1", "VaultSecret", {}, "x"),
    ("postgresql.cnpg.io/v1", "Cluster", {}, "x-app"),
    ("acid.zalan.do/v1", "postgresql", {"users": {"shop": []}},
     "shop.x.credentials.postgresql.acid.zalan.do"),
    ("postgres-operator.crunchydata.com/v1beta1", "PostgresCluster", {}, "x-pguser-x"),
])
def test_a_provider_is_ordered_as_its_secret(api, kind, spec, provided):
    for name, wave in ((provided, -2), ("another", 0)):
        chart = [job("seed", PRE, secret=name), make(api, kind, "x", spec=spec)]
        assert planned_waves(chart)[f"{kind}/x"] == wave


def test_a_provider_that_a_workload_needs_is_kept_and_a_database_always():
    for target in ("argocd", "kapp"):
        marks = annotations(hookfilter("-t", target, stdin=case("external-secret-hook-in-use"))
                            .find("ExternalSecret/"))
        assert ARGO + "hook" not in marks
        assert {"Prune=false", "orphan"} & set(marks.values())
    chart = [make("postgresql.cnpg.io/v1", "Cluster", "x", PRE), job("seed", PRE, secret="x-app")]
    assert ARGO + "hook" not in annotations(hookfilter("-t", "argocd", stdin=chart).find("Cluster"))


def test_under_helm_a_hook_that_would_vanish_is_not_moved_ahead_of_its_workload():
    for hook, others in ((claim("x", POST), {("data-hook", "PersistentVolumeClaim/x", False)}),
                         (secret("x", POST, policy="hook-succeeded"), set())):
        chart = [hook, deployment(claim="x", secret="x")]
        assert findings(chart, "-t", "helm") == {("late-dependency", "Deployment/web", False),
                                                 *others}


def test_an_unknown_kind_with_the_name_of_a_missing_secret_gets_a_warning():
    def chart(*others):
        return [job("seed", PRE, secret="key"), make("example.com/v1", "Locker", "key"), *others]
    assert findings(chart()) == {("late-dependency", "Job/seed", False)}
    assert findings(chart(secret("key", PRE, weight=-1))) == set()
    assert findings(chart(), "--needs=Job/seed=Locker/key") == set()


@pytest.mark.parametrize("fields, moves", [
    ({}, True), ({"failurePolicy": "Ignore"}, False),
    ({"objectSelector": {"matchLabels": {"checked": "yes"}}}, False),
    ({"namespaceSelector": {"matchExpressions": [{"key": "skip", "operator": "DoesNotExist"}]}},
     True),
    ({"namespaceSelector": {"matchExpressions": [
        {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["default"]}]}},
     False)])
def test_only_what_a_webhook_would_refuse_moves(fields, moves):
    waves = planned_waves([*OPERATOR, webhook("op", "ants", **fields), ANT], "-n", "default")
    assert (waves["Ant/queen"] > 0) == (waves["ValidatingWebhookConfiguration/op"] > 0) == moves


def test_the_needs_of_a_webhooks_backend_never_wait_for_it():
    chart = [webhook("op", "*", "*"), service("op", 443), account("op"), secret("tls"), *DATABASE,
             deployment("op", account="op", secret="tls", env={"DB_HOST": "store"}),
             config_map("settings"), deployment("web", config="settings")]
    assert {name for name, wave in planned_waves(chart).items() if wave > 0} == {
        "ValidatingWebhookConfiguration/op", "ConfigMap/settings", "Deployment/web"}


def test_a_webhook_does_not_keep_its_own_pods_from_starting():
    chart = [webhook("op", "pods", ""), service("op", 443), deployment("op")]
    assert planned_waves(chart) == {"Service/op": 0, "Deployment/op": 0,
                                    "ValidatingWebhookConfiguration/op": 1}
    chart[0]["metadata"]["annotations"] = {"helm.sh/hook": PRE}
    waves = planned_waves(chart)
    assert waves["Deployment/op"] < waves["ValidatingWebhookConfiguration/op"]
    assert findings(chart) == {("early-webhook", "Deployment/op", True)}


def test_a_backend_that_writes_its_own_webhook_finds_it():
    rbac = permitted("op", "admissionregistration.k8s.io", "validatingwebhookconfigurations",
                     "patch")
    waves = planned_waves([*rbac, service("op", 443), deployment("op", account="op"),
                           webhook("op", "ants"), ANT])
    assert waves["ValidatingWebhookConfiguration/op"] == 0 < waves["Ant/queen"]


def test_a_served_object_follows_the_task_that_patches_the_webhook_and_no_other():
    chart = [*OPERATOR, webhook("op", "ants"), ANT, job("report", POST, weight=2),
             job("patch", POST, weight=1, args=["--webhook-name=op"])]
    result = hookfilter("-t", "argocd", stdin=chart)
    moments = [argo_moment(result.find(name)) for name in (
        "Deployment/op", "ValidatingWebhook", "Job/patch", "Ant/", "Job/report")]
    assert moments == sorted(set(moments))


def test_a_workload_that_depends_on_a_served_object_moves_with_it():
    chart = [*OPERATOR, webhook("op", "ants"), ANT, claim("data"),
             deployment(env={"DB_HOST": "queen-primary"}, claim="data")]
    waves = planned_waves(chart)
    assert waves["Deployment/web"] == waves["PersistentVolumeClaim/data"] == waves["Ant/queen"]
    assert waves["Deployment/op"] < waves["ValidatingWebhookConfiguration/op"] < waves["Ant/queen"]


def test_a_run_that_waits_for_a_backend_first_runs_the_task_that_it_waits_for():
    chart = [service("op", 443), deployment("op", init=["job", "op-certs"]), job("op-certs", POST),
             webhook("op", "ants"), ANT]
    waves = planned_waves(chart, "-t", "apply")
    assert waves["Job/op-certs"] < waves["ValidatingWebhookConfiguration/op"]


def test_helm_gets_a_warning_about_its_webhook_and_its_crd():
    assert findings(case("webhook-and-its-resource"), "-t", "helm") == {
        ("early-webhook", "Widget/w", False), ("late-crd", "Widget/w", False)}


def test_the_objects_of_an_api_service_follow_it():
    front = make("apiregistration.k8s.io/v1", "APIService", "v1.example.com",
                 spec={"group": "example.com", "service": {"name": "op", "namespace": "default"}})
    chart = [service("op", 443), deployment("op"), front, ANT]
    waves = planned_waves(chart)
    assert 0 == waves["Deployment/op"] < waves[label(front)] < waves["Ant/queen"]
    assert sync_options(hookfilter("-t", "argocd", stdin=chart))["Ant/queen"] == SKIP


@pytest.mark.parametrize("others, is_late", [
    ([job("apply", PRE, args=["kubectl", "get", "crd", "ants.example.com"])], True),
    ([job("install-crds", POST)], True),
    ([make("operators.coreos.com/v1alpha1", "Subscription", "op")], True),
    ([deployment("op", account="op"),
      *permitted("op", "apiextensions.k8s.io example.com", "*", "create watch")], True),
    ([deployment("op", account="op"), *permitted("op", "example.com", "*", "create watch")], False),
    ([deployment("op"), job("seed", POST)], False),
])
def test_a_resource_follows_what_creates_its_crd(others, is_late):
    chart = [*others, ANT, make("monitoring.coreos.com/v1", "ServiceMonitor", "m")]
    result = hookfilter("-t", "argocd", stdin=chart)
    assert {name for name, text in sync_options(result).items() if SKIP in text} == (
        {"Ant/queen"} if is_late else set())
    assert ("[late-crd]" in result.err) == is_late
    follows = argo_moment(result.find("Ant/")) > argo_moment(result.find(label(others[0])))
    assert follows == is_late
    assert (("late-crd", "Ant/queen", False) in findings(chart, "-t", "kapp")) == is_late


@pytest.mark.parametrize("name, resource", [("crd-from-task", "Widget/default"),
                                            ("crd-from-subscription", "Thing/t")])
def test_argo_cd_skips_the_dry_run_of_a_kind_that_appears_later(name, resource):
    assert SKIP in sync_options(hookfilter("-t", "argocd", stdin=case(name)))[resource].split(",")


def test_a_claim_stays_in_main_if_a_custom_resource_names_it():
    chart = [claim("data"), job("report", POST, claim="data"), {**ANT, "spec": {"claim": "data"}}]
    assert planned_waves(chart)["PersistentVolumeClaim/data"] == 0
