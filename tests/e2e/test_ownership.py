"""A run touches its own release alone, and says what it really did. On the real control plane."""

import pytest

from control_plane import wait_until
from objects import PRE, cluster_role, config_map, crd, job, make, namespace
from support import annotations, hookfilter, run, tool

MARK = "hookfilter/release-namespace"
HELMS = "meta.helm.sh/release-namespace"


def kubectl(*words, **options):
    return run(tool("kubectl"), *words, **options)


def exists(ns, what):
    return bool(kubectl("get", what, "-n", ns, "--ignore-not-found", "-o", "name").out)


def test_a_run_in_the_wrong_namespace_stops_before_any_write(cluster):
    ns, wrong = cluster.namespace(), cluster.namespace()
    chart = [cluster_role(ns), config_map("a"), job("seed", PRE), job("bye", "pre-delete")]
    hookfilter("apply", "-n", ns, stdin=chart)
    assert annotations(cluster.get(ns, f"clusterrole/{ns}")) == {MARK: ns}
    assert annotations(cluster.get(ns, "configmap/a")) == {}
    before = cluster.audit(None)
    for words in (["delete", "--yes"], ["delete", "--dry-run"], ["apply"],
                  ["apply", "--event=upgrade"]):
        result = hookfilter(*words, "-n", wrong, stdin=chart, code=1)
        assert f"ClusterRole/{ns} belongs to a release in the namespace {ns}" in result.err
        assert f"-n {ns}" in result.err and "--take-ownership" in result.err
    assert cluster.audit(wrong) == [] and cluster.audit(None) == before
    hookfilter("delete", "--yes", "-n", wrong, "--take-ownership", stdin=chart)
    assert not exists(ns, f"clusterrole/{ns}")


@pytest.mark.parametrize("marks", [{"hook": "pre-install,pre-delete"},
                                   {"notes": {"helm.sh/resource-policy": "keep"}}],
                         ids=["hook", "kept"])
def test_a_hook_or_a_kept_object_also_shows_whose_release_it_is(cluster, marks):
    ns, wrong = cluster.namespace(), cluster.namespace()
    chart = [cluster_role(ns, **marks), job("bye", "pre-delete")]
    hookfilter("apply", "-n", ns, stdin=chart)
    hookfilter("delete", "--yes", "-n", wrong, stdin=chart, code=1)
    assert exists(ns, f"clusterrole/{ns}") and cluster.audit(wrong) == []


def test_the_server_says_which_custom_kinds_are_cluster_scoped(cluster):
    ns, wrong = cluster.namespace(), cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[crd("Planet", scope="Cluster"), crd("Moon")])
    chart = [make("example.com/v1", "Planet", ns), make("example.com/v1", "Moon", ns)]
    hookfilter("apply", "-n", ns, stdin=chart)
    assert annotations(cluster.get(ns, f"planet/{ns}")) == {MARK: ns}
    assert annotations(cluster.get(ns, f"moon/{ns}")) == {}
    result = hookfilter("delete", "-y", "-n", wrong, stdin=chart, code=1)
    assert f"Planet/{ns} belongs" in result.err


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helms_objects_are_refused_until_they_are_taken_over(cluster, tmp_path, helm):
    theirs, ours = cluster.namespace(), cluster.namespace()
    chart = [cluster_role(theirs), config_map("a", ns=theirs)]
    hookfilter("split", "--layout=chart", "-o", tmp_path, stdin=chart)
    run(tool(helm), "install", "app", tmp_path, "-n", theirs)
    result = hookfilter("delete", "--yes", "-n", ours, stdin=chart, code=1)
    assert f"ClusterRole/{theirs}, ConfigMap/a belong to a release" in result.err
    hookfilter("apply", "-n", theirs, "-e", "upgrade", "--dry-run", stdin=chart)

    hookfilter("apply", "-n", ours, "--take-ownership", "--dry-run", stdin=chart)
    assert annotations(cluster.get(theirs, "configmap/a"))[HELMS] == theirs
    hookfilter("apply", "-n", ours, "--take-ownership", stdin=chart)
    hookfilter("apply", "-n", ours, "-e", "upgrade", stdin=chart)
    hookfilter("delete", "--yes", "-n", theirs, stdin=chart, code=1)

    kubectl("annotate", "clusterrole", theirs, f"{HELMS}={theirs}")  # Helm takes it back.
    hookfilter("delete", "--yes", "-n", ours, stdin=chart, code=1)


def test_namespaces_crds_and_unmarked_objects_are_anyones(cluster):
    first, second = cluster.namespace(), cluster.namespace()
    shared = [namespace(f"{first}-shared"), crd("Comet")]
    hookfilter("apply", "-n", first, stdin=shared)
    assert annotations(cluster.get(first, "crd/comets.example.com")) == {}
    kubectl("annotate", "-f", "-", f"{HELMS}={first}", stdin=shared)
    kubectl("create", "-f", "-", stdin=[cluster_role(first)])
    hookfilter("apply", "-n", second, stdin=shared)
    hookfilter("delete", "--yes", "-n", second, stdin=[*shared, cluster_role(first)])
    assert not exists(first, f"clusterrole/{first}")


def test_delete_says_how_many_objects_existed(cluster):
    ns = cluster.namespace()
    chart = [config_map("a"), config_map("b"), make("example.com/v1", "Unheard", "c")]
    hookfilter("apply", "-n", ns, stdin=chart[:1])
    assert "1 of 3 objects existed" in hookfilter("delete", "-y", "-n", ns, stdin=chart).err
    said = hookfilter("delete", "-y", "-n", ns, stdin=chart).err
    assert "warning: 0 of 3 objects existed" in said and "finished" not in said


@pytest.mark.parametrize("kind, served, removed, spec", [
    ("PodDisruptionBudget", "policy/v1", "policy/v1beta1", {"minAvailable": 1}),
    ("NetworkPolicy", "networking.k8s.io/v1", "extensions/v1beta1", {"podSelector": {}})])
def test_delete_finds_an_object_whose_api_version_is_gone(cluster, kind, served, removed, spec):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[make(served, kind, "web", spec=spec), config_map("a")])
    result = hookfilter("delete", "-y", "-n", ns,
                        stdin=[make(removed, kind, "web", spec=spec), config_map("a")])
    assert "2 of 2 objects existed" in result.err and not exists(ns, f"{kind}/web")


def test_so_it_does_while_kubectl_still_has_that_version_in_its_cache(cluster):
    ns = cluster.namespace()
    chart = [make("example.com/v1beta1", "Fossil", "a")]
    hookfilter("apply", "-n", ns, stdin=[crd("Fossil", versions=("v1", "v1beta1")), *chart])
    cluster.request("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/fossils.example.com",
                    "PATCH", {"spec": crd("Fossil")["spec"]})
    wait_until(lambda: cluster.request("/apis/example.com/v1beta1")[0] == 404)
    assert "1 of 1 object existed" in hookfilter("delete", "-y", "-n", ns, stdin=chart).err
    assert cluster.request(f"/apis/example.com/v1/namespaces/{ns}/fossils/a")[0] == 404
