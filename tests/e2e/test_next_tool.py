"""The tool that comes next takes the output, and puts it where the user has asked."""

import re

import pytest

from control_plane import wait_until
from objects import POST, PRE, cluster_role, config_map, deployment, job, make, namespace
from support import FIXTURES, ROOT, files_in, hookfilter, label, load, run, tool

DAILY = FIXTURES / "daily"


def namespaces(objects):
    return {label(item): item["metadata"].get("namespace") for item in objects}


def kubectl(*arguments, **options):
    return run(tool("kubectl"), *arguments, **options)


@pytest.mark.parametrize("source", ["README.md", "-h", "--help"])
def test_the_first_command_works_at_the_next_version(source, cluster, tmp_path, use_tools):
    use_tools("helm4", "kubectl")
    text = hookfilter(source).out if source[0] == "-" else (ROOT / source).read_text()
    ns = cluster.namespace()
    command = re.search(r"helm template .*", text)[0] + f" -n {ns}"
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    for image in ("task:1", "task:1", "task:2"):
        (tmp_path / "chart/templates/all.yaml").write_text(
            (DAILY / "first-command.yaml").read_text().replace("task:1", image))
        run("bash", "-o", "pipefail", "-c", command, cwd=tmp_path)
    assert sorted(one["spec"]["template"]["spec"]["containers"][0]["image"]
                  for one in cluster.get(ns, "jobs")) == ["task:1", "task:2"]
    wait_until(lambda: all(one["status"].get("succeeded") for one in cluster.get(ns, "jobs")))


def test_kustomize_and_flux_build_a_repeated_key(tmp_path):
    path = DAILY / "repeated-key.yaml"
    hookfilter("--strict", "-e", "sync", path, "-o", tmp_path / "all.yaml")
    (tmp_path / "kustomization.yaml").write_text("resources: [all.yaml]")
    hookfilter("split", "--strict", "--layout=flux", "-n", "app", path, "-o", "app", cwd=tmp_path)
    for built in (run(tool("kustomize"), "build", tmp_path),
                  run(tool("flux"), "build", "kustomization", "release-main", "--dry-run",
                      "--path=app/main", "--kustomization-file=app/flux-kustomizations.yaml",
                      cwd=tmp_path)):
        assert built.find("Service/web")["spec"]["selector"] == {"app": "web"}


@pytest.mark.parametrize("data, kept", [
    ("data:\n  a: '1'  # early\n  b: x  # stays\n  a: '2'\n", "data:\n  b: x  # stays\n  a: '2'\n"),
    ("data:\n  a: |\n    long\n    text\n  'a': '2'\n", "data:\n  'a': '2'\n"),
    ("data: {b: '1', b: '2'}\ndata: {a: '3'}\n", "data: {a: '3'}\n"),
    ("data: {a: '1', a: '2', a: '3'}\n", None),
    ("data:\n  a: &first '1'\n  b: *first\n  a: '2'\n", None),
    ("data:\n  <<: {a: '1'}\n  b: '2'\n  b: '3'\n", None)])
def test_a_repeated_key_is_written_once_with_the_value_that_kubectl_takes(data, kept, tmp_path):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: conf}\n"
    (tmp_path / "kustomization.yaml").write_text("resources: [all.yaml]")
    (tmp_path / "all.yaml").write_text(output := hookfilter("--strict", stdin=head + data).out)
    taken = kubectl("patch", "--local", "-f", "-", "--type=merge", "-p", "{}", "-o", "json",
                    stdin=head + data).json
    assert run(tool("kustomize"), "build", tmp_path).objects == [taken]
    assert kept is None or output.endswith(head + kept)
    assert "repeated-key" not in hookfilter(stdin=output).err


@pytest.mark.parametrize("flags", ["", "-e sync", "-t argocd", "-t kapp", "--only main"])
def test_a_stream_gets_the_namespace(flags):
    chart = [config_map("conf"), config_map("own", ns="other"), cluster_role("all"),
             namespace("shop")]
    found = namespaces(hookfilter("-n", "shop", *flags.split(), stdin=chart).objects)
    assert found.pop("Namespace/shop", None) is None
    assert found == {"ConfigMap/conf": "shop", "ConfigMap/own": "other", "ClusterRole/all": None}


@pytest.mark.parametrize("flags, written", [
    ("--layout=bundles", "shop"), ("--per-object", "shop"), ("--layout=flux", "shop"),
    ("--layout=chart", None)])
def test_a_directory_gets_the_namespace_unless_helm_installs_it(flags, written, tmp_path):
    chart = [config_map("conf"), job("bye", "pre-delete")]
    hookfilter("split", "-n", "shop", flags, "-o", tmp_path, stdin=chart)
    objects = [item for text in files_in(tmp_path).values()
               if re.search(rb"(?m)^kind: (Job|ConfigMap)", text) for item in load(text)]
    assert set(namespaces(objects).values()) == {written}


def test_helms_variable_and_the_helm_target_write_no_namespace():
    path = DAILY / "namespace-flag.yaml"
    assert hookfilter(path, env={"HELM_NAMESPACE": "shop"}).out == hookfilter(path).out
    assert hookfilter("-n", "shop", "-t", "helm", path).out == hookfilter("-t", "helm", path).out


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp"])
def test_the_namespace_changes_no_name_and_a_second_pass_nothing(target):
    chart = [job("first", POST), job("migrate", POST, weight=1), job("seed-", PRE),
             job("once", "pre-install"), deployment(init=["job/migrate"])]
    flags = ["-e", "sync", "-t", target]
    result = hookfilter(*flags, "-n", "shop", stdin=chart)
    assert result.labels == hookfilter(*flags, stdin=chart).labels
    assert hookfilter(*flags, "-n", "shop", stdin=result.out).out == result.out


def test_objects_land_in_the_namespace_whatever_the_scope_of_an_unknown_kind(cluster):
    cluster.define("scopes.test/v1/Local")
    cluster.define("scopes.test/v1/Global", scope="Cluster")
    ns = cluster.namespace()
    chart = [*load((DAILY / "namespace-flag.yaml").read_text()),
             make("scopes.test/v1", "Local", "one"), make("scopes.test/v1", "Global", "one")]
    for flags in ([], [], ["--server-side"]):
        kubectl("apply", *flags, "-f", "-", stdin=hookfilter("-n", ns, stdin=chart).out)
    assert namespaces(cluster.get(ns, "configmaps,locals,globals")) == {
        "ConfigMap/conf": ns, "Local/one": ns, "Global/one": None}


def test_no_cluster_scoped_kind_of_kubernetes_gets_a_namespace(cluster):
    rows = kubectl("api-resources", "--namespaced=false", "--verbs=patch", "--no-headers").out
    kinds = [(row.split()[-3], row.split()[-1]) for row in rows.splitlines()]
    chart = [make(api, kind, "one") for api, kind in kinds
             if "." not in api or ".k8s.io/" in api]
    assert len(chart) > 20
    written = namespaces(hookfilter("-n", "shop", stdin=chart).objects)
    assert [name for name, ns in written.items() if ns] == []


@pytest.mark.parametrize("how", ["-k", "-R -f"])
def test_kubectl_applies_a_file_for_each_object_and_no_delete_hook(how, cluster, tmp_path):
    ns = cluster.namespace()
    hookfilter("split", "--per-object", "-n", ns, "-o", tmp_path, DAILY / "per-object.yaml")
    kubectl("apply", *how.split(), tmp_path)
    assert cluster.contents(ns) == {"Deployment/web", "Job/migrate"}
