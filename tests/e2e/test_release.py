"""The record of a release, pruning, delete by name and list, on the real control plane."""

import base64
import itertools
import random
import shlex
import subprocess
from functools import partial

import pytest

from control_plane import wait_until
from objects import (POST, PRE, account, binding, cluster_role, config_map, crd, deployment,
                     job, make, secret)
from shop import (AFTER_INSTALL, AFTER_UPGRADE, DROP_TOKEN, KEPT, deploy, diff, kubectl, lifecycle,
                  shop, standings, uninstall, with_role)
from support import BINARY, CHARTS, FIXTURES, dump, hookfilter, load, on_a_terminal, recipe, run

RECORD = "secret/hookfilter.release.app"


@pytest.mark.life
def test_a_release_is_installed_upgraded_and_deleted_by_name(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map("neighbour")], release="other")
    kubectl(ns, "create", "configmap", "mine")
    others = {name: cluster.get(ns, f"cm/{name}") for name in ("neighbour", "mine")}
    foreign = {f"ConfigMap/{name}" for name in others}

    assert "install finished" in deploy(ns, shop(1)).err
    assert cluster.contents(ns) == AFTER_INSTALL | foreign
    diff(ns, shop(1))
    diff(ns, shop(2), code=1)

    assert "Secret/login (token)" in deploy(ns, shop(2), code=1).err
    said = deploy(ns, shop(2), DROP_TOKEN).err
    assert cluster.contents(ns) == AFTER_UPGRADE | foreign
    assert all(label in said for label in KEPT | (AFTER_INSTALL - AFTER_UPGRADE))
    assert standings(ns) == {"app": "upgrade finished", "other": "install finished"}
    assert [ns, "app", "upgrade", "finished", "4"] in [
        line.split()[:5] for line in hookfilter("list", "-A").out.splitlines()]
    diff(ns, shop(2))

    said = uninstall(ns).err
    assert cluster.has_run(ns, "backup-")
    assert cluster.contents(ns) == KEPT | foreign
    assert all(f"to keep: {label}" in said for label in KEPT)
    assert standings(ns) == {"other": "install finished"}
    assert others == {name: cluster.get(ns, f"cm/{name}") for name in others}
    assert "no record" in uninstall(ns).err


def test_the_manuals_commands_work_as_written(cluster, use_tools, tmp_path):
    ns = f"{cluster.namespace()}-new"
    use_tools("helm4", "kubectl")
    (tmp_path / "chart").symlink_to(CHARTS / "every-policy")
    script = recipe("docs/releases.md", "life").replace("-n app", f"-n {ns}")
    out = run("bash", "-eo", "pipefail", "-c", script, cwd=tmp_path).out
    assert "create Deployment/web" in out and "install finished" in out
    assert cluster.contents(ns) == set()


def test_runs_that_are_killed_at_any_step_and_repeated_end_the_same(cluster, relay):
    def upgrade(ns, **options):
        return deploy(ns, shop(2), DROP_TOKEN, **options)
    runs = [(partial(deploy, stdin=shop(1)), AFTER_INSTALL), (upgrade, AFTER_UPGRADE),
            (uninstall, KEPT)]
    for step in itertools.count(1):
        ns, codes = cluster.namespace(), set()
        for command, outcome in runs:
            code = command(ns, env=relay.killing_after(step), code=None).code
            codes.add(code)
            if code == -9:
                command(ns)
            assert cluster.contents(ns) == outcome, step
        assert standings(ns) == {} and codes <= {0, -9}
        if codes == {0}:
            break
    assert step > 6


def test_what_a_killed_run_made_is_in_the_record(cluster, relay):
    ns = cluster.namespace()
    deploy(ns, [config_map("a")], env=relay.killing_after(2), code=-9)
    assert cluster.contents(ns) == {"ConfigMap/a"}
    uninstall(ns)
    assert cluster.contents(ns) == set()


def test_what_a_failed_upgrade_made_is_pruned_by_the_next_and_not_before(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map("first")])
    deploy(ns, [config_map("second"), job("check", POST, image="example.com/fail")], code=1)
    assert cluster.contents(ns) == {"ConfigMap/first", "ConfigMap/second", "Job/check"}
    assert standings(ns) == {"app": "upgrade failed"}
    deploy(ns, [config_map("third")])
    assert cluster.contents(ns) == {"ConfigMap/third"}


def test_an_unfinished_install_is_resumed_as_an_install(cluster):
    def chart(image):
        return [config_map("a"), job("seed", "post-install", image=image, policy="hook-succeeded")]
    ns = cluster.namespace()
    deploy(ns, chart("example.com/fail"), code=1)
    assert "install finished" in deploy(ns, chart("example.com/app")).err
    assert "upgrade finished" in deploy(ns, chart("example.com/app")).err
    assert cluster.audit(ns).count("create jobs/seed") == 2


def test_pruning_can_be_put_off_and_spares_what_has_changed_hands(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map(name) for name in ("stays", "goes", "moved", "remade")])
    deploy(ns, [config_map("stays")], "--prune=false")
    assert len(cluster.contents(ns)) == 4
    assert "release app" in deploy(ns, [config_map("moved")], release="other", code=1).err
    deploy(ns, [config_map("moved")], "--take-ownership", release="other")
    kubectl(ns, "delete", "configmap", "remade")
    kubectl(ns, "create", "configmap", "remade")
    deploy(ns, [config_map("stays")])
    assert cluster.contents(ns) == {"ConfigMap/stays", "ConfigMap/moved", "ConfigMap/remade"}
    uninstall(ns)
    assert cluster.contents(ns) == {"ConfigMap/moved", "ConfigMap/remade"}


def test_pruning_keeps_crds_namespaces_and_durable_hooks(cluster):
    ns = cluster.namespace()
    deploy(ns, [crd("Relic"), make("v1", "Namespace", f"{ns}-more"), secret("key", "pre-install"),
                deployment(secret="key")])
    said = deploy(ns, [config_map("a")]).err
    assert all(name in said for name in ("relics.example.com", f"{ns}-more", "Secret/key"))
    assert "deletionTimestamp" not in cluster.get(ns, f"ns/{ns}-more")["metadata"]
    assert cluster.get(ns, "relics") == []
    assert cluster.contents(ns) == {"ConfigMap/a", "Secret/key"}


def test_a_change_of_api_version_is_no_removal(cluster):
    def scaler(version):
        target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
        return [make(f"autoscaling/{version}", "HorizontalPodAutoscaler", "web",
                     spec={"maxReplicas": 2, "scaleTargetRef": target})]
    ns = cluster.namespace()
    deploy(ns, scaler("v1"))
    deploy(ns, scaler("v2"))
    assert cluster.audit(ns) == ["create horizontalpodautoscalers/web"]


def test_what_a_run_without_a_record_wrote_is_adopted_but_not_the_users_own(cluster):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=shop(1))
    without_token = shop(1).replace("token: hunter2-old", "")
    assert "upgrade finished" in deploy(ns, without_token, DROP_TOKEN).err
    assert set(cluster.get(ns, "secret/login")["data"]) == {"password"}
    deploy(ns, shop(2))
    assert cluster.contents(ns) == AFTER_UPGRADE
    assert "--release app" in hookfilter("delete", "-y", "-n", ns, stdin=shop(2), code=1).err
    kubectl(ns, "create", "configmap", "mine")
    with_mine = shop(2) + "\n---\n" + dump([config_map("mine")])
    assert "ConfigMap/mine belongs to someone else" in deploy(ns, with_mine, code=1).err


def test_two_runs_do_not_interleave_and_a_dead_one_blocks_nothing(cluster, tmp_path):
    ns = cluster.namespace()
    (tmp_path / "slow.yaml").write_text(dump([job("slow", PRE, image="example.com/hang")]))
    with subprocess.Popen([BINARY, "apply", "--release=app", "-n", ns, tmp_path / "slow.yaml"],
                          stderr=subprocess.DEVNULL) as first:
        try:
            wait_until(lambda: cluster.audit(ns))
            assert standings(ns) == {"app": "install running"}
            assert "is still running" in deploy(ns, [config_map("a")], code=1).err
            assert "is still running" in uninstall(ns, code=1).err
            assert cluster.contents(ns) == {"Job/slow"}
        finally:
            first.kill()
    assert standings(ns) == {"app": "install interrupted"}
    deploy(ns, [config_map("a")])
    assert cluster.contents(ns) == {"ConfigMap/a"}


@pytest.mark.parametrize("flags", [[], ["--release=app"]])
def test_a_missing_namespace_stops_the_run_before_any_write(cluster, flags):
    ns = f"{cluster.namespace()}-new"
    chart = [cluster_role(ns, PRE), config_map("a")]
    before = len(cluster.writes())
    said = hookfilter("apply", "-n", ns, *flags, stdin=chart, code=1).err
    assert "--create-namespace" in said and len(cluster.writes()) == before
    hookfilter("apply", "-n", ns, *flags, "--create-namespace", stdin=chart)
    assert cluster.contents(ns) == {"ConfigMap/a"}


def test_a_conflict_is_named_before_the_first_task_with_a_command_that_works(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map("settings")])
    kubectl(ns, "patch", "cm/settings", "-p", '{"data": {"key": "edited"}}')
    chart = [job("migrate", PRE), config_map("settings", value="b")]
    said = deploy(ns, chart, code=1).err
    assert "ConfigMap/settings has a conflict with kubectl-patch over .data.key" in said
    assert len(said.splitlines()) < 8 and not cluster.has_run(ns, "migrate-")
    hookfilter(*shlex.split(said.split("input to: hookfilter")[1]), stdin=chart)
    assert cluster.get(ns, "cm/settings")["data"] == {"key": "b"}


def test_a_role_in_the_namespace_is_enough(cluster):
    ns = cluster.namespace()
    rules = [{"apiGroups": ["", "apps", "batch"],
              "verbs": ["get", "list", "create", "update", "patch", "delete"],
              "resources": ["configmaps", "secrets", "serviceaccounts", "persistentvolumeclaims",
                            "deployments", "jobs"]}]
    env = with_role(cluster, ns, rules)
    deploy(ns, shop(1), "--create-namespace", env=env)
    diff(ns, shop(2), env=env, code=1)
    deploy(ns, shop(2), DROP_TOKEN, env=env)
    assert "upgrade finished" in hookfilter("list", "-n", ns, env=env).out
    uninstall(ns, env=env)
    assert cluster.contents(ns) == KEPT | {"Role/ci", "RoleBinding/ci"}


def test_five_thousand_objects_fit_in_the_record(cluster, relay):
    ns = cluster.namespace()
    noise = random.Random(1)
    chart = [account(noise.randbytes(31).hex()) for _ in range(5000)]
    # The record is real. The objects would keep the server busy for minutes.
    answers = {"GET": (404, {"kind": "Status", "details": {"name": "any"}}), "PATCH": (201, {})}
    relay.before = lambda call: answers[call.method] if "/serviceaccounts/" in call.path else None
    deploy(ns, chart, "--precheck=false", env=relay.env)
    assert hookfilter("list", "-n", ns, "--format=json").json["releases"][0]["objects"] == 5000


def test_a_release_that_does_not_fit_is_refused_before_any_write(cluster):
    ns = cluster.namespace()
    noise = random.Random(1)
    chart = [config_map(name, "pre-delete", value=noise.randbytes(400_000).hex()) for name in "abc"]
    before = len(cluster.writes())
    assert "does not fit" in deploy(ns, [*chart, config_map("d")], code=1).err
    assert len(cluster.writes()) == before


def test_delete_lists_what_it_will_delete_before_it_asks(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map("a"), job("bye", "pre-delete")])
    _, screen = on_a_terminal("delete", "--release=app", "-n", ns, typed=b"n\n")
    assert "to delete: ConfigMap/a" in screen.split("?")[0] and "to run: Job/bye" in screen
    assert cluster.contents(ns) == {"ConfigMap/a"} and standings(ns) == {"app": "install finished"}


def test_a_failed_delete_task_keeps_the_release_until_it_is_dropped(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map("a"), job("bye", "pre-delete", image="example.com/fail")])
    assert "--move Job/bye=drop" in uninstall(ns, code=1).err
    assert "ConfigMap/a" in cluster.contents(ns) and standings(ns) == {"app": "delete failed"}
    uninstall(ns, "--move=Job/bye=drop")
    assert cluster.contents(ns) == set()


@pytest.mark.parametrize("event", ["pre-delete", "post-delete"])
def test_a_stored_delete_hook_that_the_server_refuses_can_be_skipped(cluster, event):
    ns = cluster.namespace()
    deploy(ns, [config_map("a"), account("bye", event), binding("bye", "", event),
                job("bye", event)])
    said = uninstall(ns, code=1).err
    assert "to resume, apply a corrected chart" in said
    uninstall(ns, *shlex.split(said.split("without these hooks, add ")[1].splitlines()[0]))
    assert cluster.contents(ns) == set() and standings(ns) == {}


@pytest.mark.parametrize("flags", [[], ["--release=app"]])
def test_a_custom_resource_is_gone_before_its_operator_is_deleted(cluster, flags):
    ns, chart = cluster.namespace(), lifecycle("operator-and-finalizer")
    hookfilter("apply", "-n", ns, *flags, stdin=chart)
    delete = ("delete", "--yes", "-n", ns, *flags)
    assert "example.test/cleanup" in hookfilter(*delete, "--timeout=1s", stdin=chart, code=1).err
    assert cluster.contents(ns) == {"Deployment/op"}
    cluster.request(f"/apis/example.test/v1/namespaces/{ns}/widgets/w", "PATCH",
                    {"metadata": {"finalizers": None}})
    hookfilter(*delete, stdin=chart)
    assert cluster.contents(ns) == set()


@pytest.mark.parametrize("flags, left", [([], {"Job/setup", "ServiceAccount/hook"}),
                                         (["--release=app"], set())])
def test_a_webhook_goes_before_its_backend(cluster, flags, left):
    ns, chart = cluster.namespace(), lifecycle("hooks-outlive-delete")
    hookfilter("apply", "-n", ns, *flags, stdin=chart)
    before = len(cluster.writes())
    hookfilter("delete", "--yes", "-n", ns, *flags, stdin=chart)
    deleted = [event["objectRef"]["name"] for event in cluster.writes()[before:]
               if event["verb"] == "delete"]
    assert deleted.index("gate") < deleted.index("app")
    assert cluster.contents(ns) == left


def test_a_record_of_format_1_opens(cluster):
    ns = "stored"
    kubectl(ns, "create", "namespace", ns)
    kubectl(ns, "create", "-f", FIXTURES / "lifecycle/stored-release.yaml")
    assert standings(ns) == {"app": "install finished"}
    uninstall(ns)
    assert cluster.has_run(ns, "bye-") and cluster.contents(ns) == {"ConfigMap/kept"}


@pytest.mark.parametrize("key, value, says", [("format", "2", "use a newer one"),
                                              ("contents", "junk", "is damaged"),
                                              ("standing", "{}", "is damaged")])
def test_a_record_that_cannot_be_read_stops_every_run(cluster, key, value, says):
    ns = cluster.namespace()
    deploy(ns, [config_map("a")])
    (record,) = load(kubectl(ns, "get", RECORD, "-o", "yaml").out)
    record["data"][key] = base64.b64encode(value.encode()).decode()
    kubectl(ns, "replace", "-f", "-", stdin=[record])
    before = len(cluster.writes())
    assert says in deploy(ns, [config_map("b")], code=2).err
    assert says in uninstall(ns, code=2).err
    assert len(cluster.writes()) == before
