"""What an update must not destroy in the objects that exist, on the real control plane."""

import base64
import json

import pytest

from objects import CLEANED, PRE, claim, config_map, deployment, job, make, secret, service
from shop import deploy, kubectl
from support import hookfilter, load, loss, recipe, run, tool

WEBHOOKS = "validatingwebhookconfiguration"


def values(cluster, ns, name):
    data = cluster.get(ns, f"secret/{name}").get("data", {})
    return {key: base64.b64decode(value).decode() for key, value in data.items()}


def bundle_of(cluster, name):
    return cluster.get("default", f"{WEBHOOKS}/{name}")["webhooks"][0]["clientConfig"]["caBundle"]


@pytest.mark.parametrize("flags", [["--release=app"], ["-e", "upgrade"]])
def test_a_crd_loses_no_field_and_no_version_unless_the_user_says_so(cluster, flags):
    def apply(name, *more, **options):
        text = loss(name).replace("example.com", f"{ns}.example.com")
        return hookfilter("apply", "-n", ns, *flags, *more, stdin=text, **options).err
    ns = cluster.namespace()
    apply("older-crd-2")
    apply("older-crd-1")
    kubectl(ns, "create", "-f", "-", stdin=[
        make(f"{ns}.example.com/v1", "Widget", "w", spec={"size": "big", "colour": "red"})])
    with cluster.unwritten():
        assert "the field spec.colour of v1" in apply("older-crd-2", code=1)
        assert "the version v2" in apply("older-crd-3", code=1)
    apply("older-crd-2", "--move=CustomResourceDefinition/.*=drop")
    assert cluster.get(ns, f"widgets.{ns}.example.com/w")["spec"]["colour"] == "red"
    apply("older-crd-3", "--allow-crd-loss")
    assert len(cluster.get(ns, f"crd/widgets.{ns}.example.com")["spec"]["versions"]) == 1


def test_a_crd_of_the_templates_is_updated_after_the_pre_upgrade_hooks(cluster):
    ns = cluster.namespace()
    deploy(ns, loss("crd-before-check-1"))
    deploy(ns, loss("crd-before-check-2").replace("app:1", "example.com/fail"), code=1)
    assert "colour" not in str(cluster.get(ns, "crd/gadgets.example.com")["spec"])
    gadget = make("example.com/v1", "Gadget", "g", spec={"colour": "red"})
    deploy(ns, [*load(loss("crd-before-check-2")), gadget])
    assert cluster.get(ns, "gadgets.example.com/g")["spec"] == {"colour": "red"}


@pytest.mark.parametrize("choice, keys", [
    ("keep", {"user", "encryption-key"}), ("overwrite", {"user"}),
    ("Secret/app/encryption-key=keep", {"user", "encryption-key"})])
def test_a_key_that_the_render_lacks_needs_a_decision(cluster, tmp_path, choice, keys):
    ns = cluster.namespace()
    deploy(ns, loss("secret-key-1"))
    (tmp_path / "again.yaml").write_text(loss("secret-key-2"))
    with cluster.unwritten():
        for flags in ([], ["--keep-generated", tmp_path / "again.yaml"]):
            said = deploy(ns, loss("secret-key-2"), *flags, code=1).err
            assert "Secret/app (encryption-key)" in said and "made-up" not in said
    assert "matches nothing" not in deploy(ns, loss("secret-key-2"), "--secrets", choice).err
    assert set(values(cluster, ns, "app")) == keys


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_takeover_notices_a_key_that_only_helms_install_wrote(cluster, tmp_path, helm):
    ns = cluster.namespace()
    hookfilter("split", "--layout=chart", "-o", tmp_path, stdin=loss("secret-key-1"))
    run(tool(helm), "install", "app", tmp_path, "-n", ns)
    assert "encryption-key" in deploy(ns, loss("secret-key-2"), "--take-ownership", code=1).err
    deploy(ns, loss("secret-key-2"), "--take-ownership", "--secrets=keep")
    assert values(cluster, ns, "app")["encryption-key"] == "made-up-only-once"


def install_gate(cluster, tmp_path, helm, change=lambda text: text):
    """Has Helm install the chart with a webhook, and returns its namespace and a new render."""
    ns = cluster.namespace()
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("apiVersion: v2\nname: gate\nversion: 1.0.0\n")
    template = loss("takeover-ca-bundle").replace("{name: gate}", f"{{name: {ns}}}")
    (tmp_path / "chart/templates/all.yaml").write_text(change(template))
    run(tool(helm), "install", "app", tmp_path / "chart", "-n", ns)
    return ns, run(tool(helm), "template", "app", tmp_path / "chart", "-n", ns).out


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_manuals_takeover_keeps_a_ca_bundle_with_its_certificate(cluster, use_tools, tmp_path,
                                                                     helm):
    ns, _ = install_gate(cluster, tmp_path, helm)
    before = bundle_of(cluster, ns), values(cluster, ns, "gate-tls")
    use_tools(helm, "kubectl")
    script = recipe("docs/releases.md", "from-helm").replace("-n app", f"-n {ns}")
    run("bash", "-eo", "pipefail", "-c", script, cwd=tmp_path)
    assert (bundle_of(cluster, ns), values(cluster, ns, "gate-tls")) == before


@pytest.mark.parametrize("has_backend", [True, False])
def test_a_ca_bundle_that_no_secret_repeats_follows_its_backend_or_stops(cluster, tmp_path,
                                                                         has_backend):
    backend = [service("gate"), deployment("gate", secret="gate-tls")] if has_backend else []
    ns, render = install_gate(cluster, tmp_path, "helm3", lambda text: "\n---\n".join(
        [text.replace("  ca.crt:", "  # ca.crt:"), *map(json.dumps, backend)]))
    before = bundle_of(cluster, ns)
    said = deploy(ns, render, "--take-ownership", "--secrets=keep", code=int(not has_backend)).err
    assert bundle_of(cluster, ns) == before and ("clientConfig.caBundle" in said) != has_backend


def test_the_copies_of_a_kept_password_are_kept_too(cluster):
    def chart(password, host="db"):
        return [secret("db", value=password), secret("for-task", PRE, password, weight=-1),
                job("migrate", PRE, secret="for-task", env={"PASSWORD": password}, policy=CLEANED),
                config_map("settings", value=f"pg://app:{password}@{host}")]
    ns = cluster.namespace()
    deploy(ns, chart("first-password"))
    deploy(ns, chart("second-password"), "--secrets=keep")
    assert values(cluster, ns, "for-task") == {"password": "first-password"}
    assert cluster.get(ns, "cm/settings")["data"] == {"key": "pg://app:first-password@db"}
    with cluster.unwritten():
        said = deploy(ns, chart("third-password", "other"), "--secrets=keep", code=1).err
    assert "ConfigMap/settings (data.key)" in said and "-password" not in said


@pytest.mark.parametrize("flags", [[], ["--force-conflicts"]])
def test_an_empty_ca_bundle_claims_nothing(cluster, flags):
    ns = cluster.namespace()
    chart = loss("filled-ca-bundle").replace("{name: filled}", f"{{name: {ns}}}")
    deploy(ns, chart)
    kubectl(ns, "patch", f"{WEBHOOKS}/{ns}", "--type=json", "-p", json.dumps(
        [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "ZmlsbGVk"}]))
    for _ in range(2):
        deploy(ns, chart, *flags)
        assert bundle_of(cluster, ns) == "ZmlsbGVk"


@pytest.mark.parametrize("flags", [["--release=app"], ["-e", "upgrade"]])
def test_a_filled_value_stays_and_one_that_we_wrote_can_be_emptied(cluster, flags):
    def apply(ours):
        hookfilter("apply", "-n", ns, *flags, stdin=[
            secret("token", value=""), config_map("state", value=""), config_map("own", value=ours),
            make("example.com/v1", "Hook", "h", spec={"targets": [{"ca": "", "port": 1}]})])
    ns = cluster.namespace()
    cluster.define("example.com/v1/Hook")
    apply("something")
    for name, patch in {"secret/token": {"data": {"password": "ZmlsbGVk"}},
                        "cm/state": {"data": {"key": "filled"}},
                        "hooks/h": {"spec": {"targets": [{"ca": "filled", "port": 1}]}}}.items():
        kubectl(ns, "patch", name, "--type=merge", "-p", json.dumps(patch))
    for _ in range(2):
        apply("")
        assert values(cluster, ns, "token") == {"password": "filled"}
        assert cluster.get(ns, "cm/state")["data"] == {"key": "filled"}
        assert cluster.get(ns, "hooks/h")["spec"]["targets"] == [{"ca": "filled", "port": 1}]
        assert cluster.get(ns, "cm/own")["data"] == {"key": ""}


def test_an_object_that_is_being_deleted_stops_the_run(cluster):
    ns = cluster.namespace()
    chart = [*load(loss("terminating")), claim("data")]
    deploy(ns, chart)
    kubectl(ns, "delete", "cm/settings", "pvc/data", "--wait=false")
    with cluster.unwritten():
        said = deploy(ns, chart, code=1).err
    assert "ConfigMap/settings (held by example.com/hold)" in said and "Claim/data" in said


def test_an_object_whose_deletion_starts_during_the_run_is_created_anew(cluster, relay):
    ns = cluster.namespace()
    deploy(ns, loss("terminating"))
    old = cluster.get(ns, "cm/settings")["metadata"]["uid"]
    path = f"/api/v1/namespaces/{ns}/configmaps/settings"

    def meddle(call):
        """The task deletes the ConfigMap, and it is let go once the run has updated it."""
        if call.is_write and "/jobs/" in call.path:
            cluster.request(path, "DELETE")
        elif call.is_write and call.path.startswith(path):
            cluster.request(path, "PATCH", {"metadata": {"finalizers": None}})
    relay.after = meddle
    deploy(ns, [*load(loss("terminating")), job("clear", PRE)], env=relay.env)
    now = cluster.get(ns, "cm/settings")["metadata"]
    assert now["uid"] != old and "deletionTimestamp" not in now
