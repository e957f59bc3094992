"""What an upgrade prunes, keeps or refuses, on the real control plane."""

import pytest

from objects import POST, PRE, account, claim, config_map, deployment, job, make, secret
from shop import deploy, diff, kubectl, uninstall
from support import FIXTURES, label, load, loss

CUSTOM = ("kafka.strimzi.io/v1beta2/KafkaNodePool", "kafka.strimzi.io/v1beta2/KafkaTopic",
          "k8s.mariadb.com/v1alpha1/Database", "example.com/v1/Ledger",
          "monitoring.coreos.com/v1/ServiceMonitor")
NO_DATA = "--kinds={group: example.com, kind: Ledger, holds-data: false}"


def shop_in(ns, name):
    return loss(name).replace("namespace: shop", f"namespace: {ns}")


def found(cluster, ns, kinds):
    return {label(item) for item in cluster.get(ns, kinds)
            if "deletionTimestamp" not in item["metadata"]}


def outlook(ns, chart, *flags):
    """What diff says of each object that the chart has dropped."""
    report = diff(ns, chart, "--format=json", *flags, code=None).json
    return {f"{one['kind']}/{one['name']}": one["action"] for one in report["objects"]
            if one["action"] in ("prune", "keep")}


@pytest.mark.parametrize("name, lacks, cause", [
    ("wrong-namespace", 8, "without -n"), ("other-chart", 8, "of the chart wiki"),
    ("cut-off", 6, "cut off"), ("show-only", 6, "--show-only")])
def test_a_wrong_render_stops_before_any_write(cluster, name, lacks, cause):
    ns = cluster.namespace()
    deploy(ns, shop_in(ns, "whole-release"))
    render = shop_in(ns, f"whole-release-{name}")
    with cluster.unwritten():
        said = deploy(ns, render, code=1).err
        assert "apply would stop: the render looks wrong" in diff(ns, render, code=1).err
    assert f"lacks {lacks} of the release's 8 objects" in said
    assert cause in said and "--trust-render" in said
    deploy(ns, render, "--trust-render")
    assert "Deployment/worker" not in cluster.contents(ns)
    deploy(ns, render)


def test_an_upgrade_that_drops_a_component_prunes_it(cluster):
    ns = cluster.namespace()
    whole = shop_in(ns, "whole-release")
    deploy(ns, whole)
    before = cluster.contents(ns)
    deploy(ns, "---".join(part for part in whole.split("---")
                          if "banner.yaml" not in part and "worker.yaml" not in part))
    assert before - cluster.contents(ns) == {"ConfigMap/banner", "Deployment/worker"}


def test_putting_off_the_pruning_does_not_excuse_a_partial_render_later(cluster):
    ns = cluster.namespace()
    deploy(ns, shop_in(ns, "whole-release"))
    deploy(ns, shop_in(ns, "whole-release-cut-off"), "--prune=false")
    deploy(ns, shop_in(ns, "whole-release-cut-off"), code=1)
    assert len(cluster.contents(ns)) == 8


def test_only_a_kind_that_is_known_to_hold_no_data_is_pruned(cluster):
    ns, kinds = cluster.namespace(), "kafkanodepools,kafkatopics,databases,ledgers,servicemonitors"
    kept = {"KafkaNodePool/brokers", "KafkaTopic/orders", "Database/accounts", "Ledger/books"}
    cluster.define(*CUSTOM)
    deploy(ns, loss("custom-data-1"))
    assert outlook(ns, loss("custom-data-2")) == {
        **dict.fromkeys(kept, "keep"), "ServiceMonitor/scrape": "prune"}
    said = deploy(ns, loss("custom-data-2")).err
    assert found(cluster, ns, kinds) == kept and all(name in said for name in kept)
    deploy(ns, loss("custom-data-2"), NO_DATA)
    assert found(cluster, ns, kinds) == kept - {"Ledger/books"}
    uninstall(ns)
    assert found(cluster, ns, kinds) == kept - {"Ledger/books"}


@pytest.mark.parametrize("flags, stays", [([], True), ([NO_DATA], False),
                                          (["--role=Ledger/.*=support"], False)])
def test_a_hook_of_an_unknown_kind_is_not_deleted(cluster, flags, stays):
    ns = cluster.namespace()
    cluster.define("example.com/v1/Ledger")
    chart = [make("example.com/v1", "Ledger", "books", PRE, policy="hook-succeeded"), account("a")]
    for _ in range(2):
        deploy(ns, chart, *flags)
    uninstall(ns)
    assert ("delete ledgers/books" not in cluster.audit(ns)) == stays


def test_a_stateful_set_that_takes_its_claims_along_is_kept(cluster):
    ns = cluster.namespace()
    deploy(ns, loss("claims-go-with-set-1"))
    assert "StatefulSet/db (kept" in deploy(ns, loss("claims-go-with-set-2")).err
    uninstall(ns)
    assert found(cluster, ns, "statefulsets") == {"StatefulSet/db"}


def test_the_secrets_of_kept_data_stay_at_every_later_run(cluster):
    ns = cluster.namespace()
    cluster.define("postgresql.cnpg.io/v1/Cluster")
    deploy(ns, [*load(loss("password-of-kept-data-1")), secret("spare")])
    kept = {"Secret/db", "Secret/pg-owner", "PersistentVolumeClaim/db"}
    for _ in range(2):
        said = deploy(ns, loss("password-of-kept-data-2")).err
        assert cluster.contents(ns) == kept | {"Deployment/web"}
        assert all(name in said for name in kept)
    uninstall(ns)
    assert cluster.contents(ns) == kept


def test_a_failed_upgrade_does_not_forget_which_secret_opens_the_data(cluster):
    def chart(name, *more):
        return [claim("data"), secret(name), deployment(claim="data", secret=name), *more]
    ns = cluster.namespace()
    deploy(ns, chart("old"))
    deploy(ns, chart("new", job("check", POST, image="example.com/fail")), code=1)
    deploy(ns, chart("new"))
    assert "Secret/old" in cluster.contents(ns)


def test_what_is_in_use_or_was_filled_in_is_kept(cluster):
    ns = cluster.namespace()
    web = deployment(secret="login", config="settings")
    deploy(ns, [web, secret("login"), config_map("settings"), make("v1", "Secret", "minted"),
                config_map("banner")])
    kubectl(ns, "patch", "secret/minted", "-p", '{"stringData": {"key": "only-here"}}')
    assert outlook(ns, [web]) == {"Secret/login": "keep", "ConfigMap/settings": "keep",
                                  "Secret/minted": "keep", "ConfigMap/banner": "prune"}


def test_an_object_of_the_render_is_not_pruned_under_its_old_key(cluster):
    ns = cluster.namespace()
    cluster.define("example.com/v1/Gate", scope="Cluster")
    no_data = NO_DATA.replace("Ledger", "Gate")  # Or its kind alone would keep it.
    deploy(ns, loss("scope-1").replace("app:1", "example.com/fail"), no_data, code=1)
    for _ in range(2):
        assert "Gate/main (kept" not in deploy(ns, loss("scope-2"), no_data).err
        assert found(cluster, ns, "gates") == {"Gate/main"}


def test_a_record_without_the_newer_fields_is_pruned_with_the_same_care(cluster):
    ns = "stored-data"
    cluster.define(*CUSTOM)
    kubectl(ns, "create", "namespace", ns)
    kubectl(ns, "create", "-f", FIXTURES / "lifecycle/stored-release-with-data.yaml")
    assert outlook(ns, loss("custom-data-2")) == {
        "Ledger/books": "keep", "PersistentVolumeClaim/db": "keep", "Secret/db": "keep",
        "Deployment/db": "prune", "ServiceMonitor/scrape": "prune"}
