"""Taking a release over from the real Helm, and handing it back."""

import pytest

from shop import AFTER_UPGRADE, DROP_TOKEN, SHOP, deploy, shop, standings
from support import recipe, run, tool

COMPARED = ("cm/settings", "secret/login", "deploy/web")


def fields(cluster, ns):
    """What the lasting objects say, and who manages it."""
    found = run(tool("kubectl"), "get", *COMPARED, "-n", ns, "-o=json", "--show-managed-fields")
    result = []
    for item in found.json["items"]:
        metadata = item.pop("metadata")
        item.pop("status", None)
        notes = {key: value.replace(ns, "NS") for key, value in metadata["annotations"].items()
                 if key != "deployment.kubernetes.io/revision"}
        managers = {entry["manager"] for entry in metadata["managedFields"]}
        result.append((item, notes, metadata.get("labels"), managers - {"kube-controller-manager"}))
    return result


@pytest.mark.parametrize("helm, first", [("helm3", 2), ("helm4", 2), ("helm4", 1)])
def test_a_takeover_and_two_upgrades_end_like_a_fresh_install(cluster, helm, first):
    ns, fresh = cluster.namespace(), cluster.namespace()
    run(tool(helm), "install", "app", SHOP, "-n", ns)
    before = len(cluster.writes())
    said = deploy(ns, shop(first), "--force-conflicts", code=1).err
    assert "Helm release app" in said and "--take-ownership" in said
    assert len(cluster.writes()) == before

    said = deploy(ns, shop(first), "--take-ownership", DROP_TOKEN).err
    assert "upgrade finished" in said and "`helm uninstall app` would delete" in said
    deploy(ns, shop(2), DROP_TOKEN)
    deploy(ns, shop(3))
    deploy(fresh, shop(3))
    assert fields(cluster, ns) == fields(cluster, fresh)
    # What only Helm's version had was never in our record.
    unknown = {"Deployment/scanner", "ServiceAccount/runner"} if first == 2 else set()
    assert cluster.contents(ns) == AFTER_UPGRADE | unknown


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_way_there_and_back_works_as_written(cluster, use_tools, tmp_path, helm):
    def follow(marker):
        script = recipe("docs/releases.md", marker).replace("-n app", f"-n {ns}")
        run("bash", "-eo", "pipefail", "-c", script, cwd=tmp_path)
    ns = cluster.namespace()
    use_tools(helm, "kubectl")
    (tmp_path / "chart").symlink_to(SHOP)
    run(tool(helm), "install", "app", SHOP, "-n", ns)
    follow("from-helm")
    assert standings(ns) == {"app": "upgrade finished"}
    assert run(tool(helm), "list", "-q", "-n", ns).out == ""

    follow("to-helm")
    assert standings(ns) == {}
    run(tool(helm), "upgrade", "app", SHOP, "--set=revision=3", "-n", ns)
    assert cluster.get(ns, "cm/settings")["data"] == {"revision": "3"}
    assert "Helm release app" in deploy(ns, shop(3), code=1).err
