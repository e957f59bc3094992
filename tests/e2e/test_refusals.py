"""What the API server refuses at first, and what a run makes of that."""

import pytest

from objects import config_map
from shop import deploy, diff, kubectl, standings, uninstall, with_role
from support import hookfilter, loss, run, tool

RECORDED_OR_NOT = pytest.mark.parametrize("flags", [["--release=app"], []])


def upgrade(cluster, flags, before, after, **options):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, *flags, stdin=before)
    return ns, hookfilter("apply", "-n", ns, "-e", "upgrade", *flags, stdin=after, **options)


@RECORDED_OR_NOT
def test_the_words_of_a_script_do_not_pass_for_the_servers(cluster, flags):
    ns, _ = upgrade(cluster, flags, loss("phrase-in-script-1"), loss("phrase-in-script-2"))
    assert cluster.audit(ns) == ["create jobs/seed", "delete jobs/seed", "create jobs/seed"]


@RECORDED_OR_NOT
@pytest.mark.parametrize("kind, field, strategy", [("Deployment", "strategy", "Recreate"),
                                                   ("StatefulSet", "updateStrategy", "OnDelete")])
def test_a_new_strategy_loses_the_defaults_of_the_old_one(cluster, flags, kind, field, strategy):
    old, new = (loss(f"recreate-{n}").replace("Deployment", kind).replace("strategy", field)
                .replace("Recreate", strategy) for n in "12")
    old = old.replace(f"  {field}: {{type: RollingUpdate}}\n", "") if kind != "Deployment" else old
    ns, _ = upgrade(cluster, flags, old, new)
    assert cluster.get(ns, f"{kind}/web")["spec"][field] == {"type": strategy}
    hookfilter("diff", "-n", ns, *flags, stdin=new)
    hookfilter("apply", "-n", ns, "-e", "upgrade", *flags, stdin=old)
    assert len(cluster.audit(ns)) == 1


@RECORDED_OR_NOT
def test_a_binding_that_is_a_hook_gets_its_new_role(cluster, flags):
    ns, _ = upgrade(cluster, flags, loss("role-ref-1"), loss("role-ref-2"))
    assert cluster.get(ns, "rolebinding/web")["roleRef"]["name"] == "edit"


@RECORDED_OR_NOT
def test_a_new_role_of_an_ordinary_binding_stops_the_run_before_any_write(cluster, flags):
    old, new = (loss(f"role-ref-{n}").replace("helm.sh/hook", "note") for n in "12")
    command = ("apply", "-n", cluster.namespace(), "-e", "upgrade", *flags)
    hookfilter(*command, stdin=old)
    with cluster.unwritten():
        said = hookfilter(*command, stdin=new, code=1).err
    run(tool("kubectl"), *said.split("first run: kubectl ")[1].splitlines()[0].split())
    hookfilter(*command, stdin=new)


def test_the_precheck_finds_a_role_that_the_user_may_not_grant(cluster):
    ns = cluster.namespace()
    env = with_role(cluster, ns, [{"apiGroups": ["", "batch", "rbac.authorization.k8s.io"],
                                   "resources": ["secrets", "jobs", "roles", "rolebindings"],
                                   "verbs": ["get", "create", "update", "patch"]}])
    said = deploy(ns, loss("escalation"), env=env, code=1).err
    assert "Role/web is refused" in said and "nothing was changed" in said
    assert cluster.contents(ns) == {"Role/ci", "RoleBinding/ci"} and standings(ns) == {}
    deploy(ns, loss("escalation").replace("pods", "secrets").replace("[delete]", "[get]"), env=env)


def test_the_precheck_finds_a_kind_that_the_user_may_only_read(cluster):
    ns = cluster.namespace()
    env = with_role(cluster, ns, [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["*"]},
                                  {"apiGroups": [""], "resources": ["*"], "verbs": ["get"]}])
    assert "ConfigMap/a is refused" in deploy(ns, [config_map("a")], env=env, code=1).err
    assert standings(ns) == {}


def test_a_release_may_have_a_dot_in_its_name(cluster):
    ns, chart = cluster.namespace(), loss("dotted-release")
    deploy(ns, chart, release="shop.v2")
    diff(ns, chart, "--release=shop.v2")
    assert standings(ns) == {"shop.v2": "install finished"}
    uninstall(ns, "--release=shop.v2")
    assert cluster.contents(ns) == set()


def test_a_secret_with_three_thousand_keys_is_taken_over(cluster, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/keys.yaml").write_text(loss("many-keys"))
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: keys, version: 1.0.0}")
    ns = cluster.namespace()
    run(tool("helm3"), "install", "app", tmp_path, "-n", ns)
    deploy(ns, run(tool("helm3"), "template", "app", tmp_path).out, "--take-ownership")
    assert len(cluster.get(ns, "secret/tenants")["data"]) == 3000


def test_the_fields_of_a_client_side_apply_become_ours(cluster):
    ns, old = cluster.namespace(), config_map("a")
    kubectl(ns, "apply", "-f", "-", stdin=[{**old, "data": {**old["data"], "dropped": "x"}}])
    for chart in ([old], [config_map("a", value="new")]):
        hookfilter("apply", "-n", ns, "-e", "upgrade", stdin=chart)
    assert cluster.get(ns, "cm/a")["data"] == {"key": "new"}
