"""diff, on the real control plane."""

import base64

import pytest

from objects import PRE, config_map, crd, job, make, secret
from shop import deploy, diff, shop
from support import BINARY, dump, hookfilter, loss, run


def effects(report):
    return {f"{one['kind']}/{one['name']}": one["action"] for one in report["objects"]}


def fields(report, name):
    return {field["path"]: (field["before"], field["after"])
            for one in report["objects"] if one["name"] == name for field in one["fields"]}


def test_it_shows_an_upgrade_field_by_field_and_writes_nothing(cluster):
    ns = cluster.namespace()
    deploy(ns, shop(1))
    before = len(cluster.writes())
    report = diff(ns, shop(2), "--format=json", code=1).json
    changes = {"ConfigMap/settings": "change", "Secret/login": "change", "Deployment/web": "change",
               "ServiceAccount/web": "create"}
    assert effects(report) == {
        **changes, "Deployment/scanner": "prune", "ServiceAccount/runner": "prune",
        "ConfigMap/licence": "keep", "PersistentVolumeClaim/cache": "keep"}
    assert fields(report, "settings") == {"data.revision": ("1", "2"),
                                          "data.allow-snippets": ("true", None)}
    assert fields(report, "web")["spec.template.spec.containers[web].image"] == (
        "example.com/web:1", "example.com/web:2")
    assert [(task["name"], task["bundle"]) for task in report["tasks"]] == [
        ("migrate", "pre-upgrade")]
    text = diff(ns, shop(2), code=1).out
    assert "prune Deployment/scanner\n" in text and "    + example.com/web:2\n" in text
    assert "\x1b" not in text and len(cluster.writes()) == before


def test_without_a_record_it_shows_no_removals(cluster):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[config_map("a"), config_map("b")])
    hookfilter("diff", "-n", ns, stdin=[config_map("a")])
    report = hookfilter("diff", "-n", ns, "--format=json", code=1,
                        stdin=[config_map("a", value="new")]).json
    assert (report["event"], effects(report)) == ("upgrade", {"ConfigMap/a": "change"})


def test_it_shows_an_install_whose_namespace_and_kinds_are_yet_to_come(cluster):
    chart = [crd("Sprocket"), make("example.com/v1", "Sprocket", "one"), config_map("a")]
    report = diff("unborn", chart, "--create-namespace", "--format=json", code=1).json
    assert set(effects(report).values()) == {"create"} and "Sprocket/one" in effects(report)


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_values_of_secrets_are_masked(cluster, form):
    ns = cluster.namespace()
    deploy(ns, [secret("db")])
    result = diff(ns, [secret("db", value="hunter2-two"), secret("new")], "--format", form, code=1)
    assert "data.password" in result.out and "apply would stop" in result.err
    for leak in ("hunter2", base64.b64encode(b"hunter").decode()):
        assert leak not in result.out + result.err
    diff(ns, [secret("db", value="hunter2-two")], "--secrets=keep")


def test_it_shows_a_change_to_the_schema_of_a_crd(cluster):
    ns = cluster.namespace()
    old, new = (loss(f"crd-before-check-{n}").replace("example.com", "diff.test") for n in "12")
    deploy(ns, old)
    assert "spec.properties.colour" in diff(ns, new, "-v", code=1).out
    brief = diff(ns, new, code=1).out
    assert "change CustomResourceDefinition/" in brief and "properties" not in brief


def test_a_change_that_many_objects_share_is_said_once(cluster):
    def chart(version, value):
        return [config_map(name, notes={"version": version}, value=value if name == "a" else "x")
                for name in "abcde"]
    ns = cluster.namespace()
    deploy(ns, chart("one", "old"))
    assert diff(ns, chart("two", "new"), code=1).out.splitlines() == [
        "change 5 objects (ConfigMap/a, ConfigMap/b, ConfigMap/c and 2 more)",
        "  metadata.annotations.version", "    - one", "    + two",
        "change ConfigMap/a", "  data.key", "    - old", "    + new", "",
        "upgrade: 5 to change, 0 unchanged; 0 tasks to run"]
    assert diff(ns, chart("two", "new"), "-v", code=1).out.count("+ two") == 5


@pytest.mark.parametrize("flags, policy", [(["--release=app"], "hook-succeeded"),
                                           (["--release=app"], None), ([], None)])
def test_a_changed_task_is_a_change(cluster, flags, policy):
    def chart(image):
        return [config_map("a"), job("seed", PRE, image=image, policy=policy, ttl=3600)]
    words = ("-n", cluster.namespace(), *flags)
    hookfilter("apply", *words, stdin=chart("example.com/app:1"))
    hookfilter("diff", *words, stdin=chart("example.com/app:1"))
    said = hookfilter("diff", *words, stdin=chart("example.com/app:2"), code=1).out
    assert "run Job/seed (pre-upgrade, changed)" in said
    assert ("+ example.com/app:2" in said) == (policy is None)


def test_a_task_stays_a_change_until_it_has_succeeded(cluster):
    ns = cluster.namespace()
    deploy(ns, [config_map("a"), job("seed", PRE)])
    failing = [config_map("a"), job("seed", PRE, image="example.com/fail")]
    deploy(ns, failing, code=1)
    assert diff(ns, failing, "--format=json", code=1).json["tasks"][0]["changed"]


def test_it_has_colour_on_a_terminal(cluster, tmp_path):
    (tmp_path / "a.yaml").write_text(dump([config_map("a")]))
    command = ("script", "-qec", '"$HOOKFILTER" diff -q "$INPUT"', "/dev/null")
    env = {"HOOKFILTER": BINARY, "INPUT": tmp_path / "a.yaml", "TERM": "xterm", "SHELL": "/bin/sh",
           "HELM_NAMESPACE": cluster.namespace()}
    assert "\x1b[32mcreate" in run(*command, env=env, code=1).out
    assert "\x1b[3" not in run(*command, env={**env, "NO_COLOR": "1"}, code=1).out


def test_trouble_does_not_pass_for_a_difference(cluster):
    env = {"KUBECONFIG": cluster.write_kubeconfig("nobody")}
    assert "forbidden" in diff(cluster.namespace(), [config_map("a")], env=env, code=2).err


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("flags", [["--release=app"], []])
@pytest.mark.parametrize("before, after, hidden, shown", [
    (None, "diff-url-encoded", "quince", "@db-host/app"),
    ("diff-renamed-secret-1", "diff-renamed-secret-2", "plum", "env[PASSWORD]"),
    ("diff-config-copy-1", "diff-config-copy-2", "fig-1234", "requirepass [secret]")])
def test_a_copy_of_any_secret_of_the_release_is_masked(cluster, form, flags, before, after, hidden,
                                                       shown):
    ns = cluster.namespace()
    if before:
        hookfilter("apply", "-n", ns, *flags, stdin=loss(before))
    result = hookfilter("diff", "-n", ns, *flags, "--format", form, stdin=loss(after), code=1)
    assert hidden not in result.out + result.err and shown in result.out
