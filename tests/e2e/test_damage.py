"""Renders that are damaged at random lose nothing under default flags."""

import copy
import itertools
import random

import pytest

from generated import SEEDS
from objects import PRE, account, claim, config_map, crd, deployment, job, make, secret, service
from shop import deploy, kubectl
from support import dump, files_in, hookfilter, label, load

FIELDS = ("size", "colour", "weight")


def chart_for(ns, rng):
    """A release in Helm's order. Each of its Secrets opens data, and no value is a copy."""
    def values(name):
        item = secret(name, value=rng.randbytes(8).hex())
        item["stringData"]["key"] = rng.randbytes(8).hex()
        return item

    group = f"{ns}.example.com"
    definition = crd("Vault", versions=("v1", "v2"))
    definition["metadata"]["name"], definition["spec"]["group"] = f"vaults.{group}", group
    for version in definition["spec"]["versions"]:
        version["schema"]["openAPIV3Schema"]["properties"] = {"spec": {
            "type": "object",
            "properties": {name: {"type": "string"} for name in (*FIELDS, "login")}}}
    queue = deployment("queue", secret="queue")
    queue["kind"] = "StatefulSet"
    queue["spec"].update(persistentVolumeClaimRetentionPolicy={"whenDeleted": "Delete"},
                         volumeClaimTemplates=[claim("data")])
    chart = [account("web"), values("db"), values("queue"), values("vault"), config_map("settings"),
             claim("db"), service("web"), service("db"), deployment("db", claim="db", secret="db"),
             deployment("web", account="web", config="settings"), queue,
             make(f"{group}/v1", "Vault", "v", spec={**dict.fromkeys(FIELDS, "x"),
                                                     "login": "vault"}),
             job("migrate", PRE)]
    for item in chart:
        item["metadata"]["namespace"] = ns
    return [definition, *chart]


def render(chart, name="shop"):
    return "".join(f"---\n# Source: {name}/templates/{label(item).replace('/', '-')}.yaml\n"
                   + dump([item]).removeprefix("---\n") for item in chart)


def damaged(chart, rng):
    """The render of `chart` after one to three accidents."""
    chart, name = copy.deepcopy(chart), "shop"
    versions = chart[0]["spec"]["versions"]
    secrets = [item["stringData"] for item in chart if item["kind"] == "Secret"]
    for accident in rng.sample(["drop", "drop", "cut", "namespace", "chart", "key", "value",
                                "field", "version"], rng.choice([1, 1, 2, 3])):
        if accident == "drop":
            share = rng.choice([0.1, 0.3, 0.7])
            chart = [item for item in chart if rng.random() > share] or chart[:1]
        elif accident == "cut":
            chart = chart[:rng.randint(1, len(chart))]
        elif accident == "namespace":
            for item in chart:
                item["metadata"]["namespace"] = "default"
        elif accident == "chart":
            name = "wiki"
            chart = rng.choice([chart, [deployment("wiki"), secret("db")]])
        elif accident == "key":
            rng.choice(secrets).pop("key")
        elif accident == "value":
            rng.choice(secrets)["password"] = rng.choice(["", "another"])
        elif accident == "field":
            schema = versions[0]["schema"]["openAPIV3Schema"]
            del schema["properties"]["spec"]["properties"][rng.choice(FIELDS)]
        else:
            versions.pop()
    return render(chart, name)


def stored(ns):
    """All that cannot be made again: each object that has data, and what it holds."""
    items = kubectl(ns, "get", "-o=json", "secret/db", "secret/queue", "secret/vault", "pvc/db",
                    "statefulset/queue", f"vaults.v2.{ns}.example.com/v").json["items"]
    return [(item["metadata"]["uid"], item["metadata"].get("deletionTimestamp"), item.get("data"),
             item["kind"] == "Vault" and item["spec"]) for item in items]


def test_no_run_deletes_or_overwrites_what_a_cluster_stores(cluster):
    codes = set()
    # A release lives through several accidents, so each run also meets what the last one has left.
    for _, seeds in itertools.groupby(SEEDS, lambda seed: seed // 5):
        ns = cluster.namespace()
        chart = chart_for(ns, random.Random(ns))
        deploy(ns, render(chart))
        before = stored(ns)
        for seed in seeds:
            writes = len(cluster.writes())
            result = deploy(ns, damaged(chart, random.Random(seed)), code=None)
            assert stored(ns) == before, (seed, result.err)
            assert result.code == 0 or len(cluster.writes()) == writes, (seed, result.err)
            codes.add(result.code)
    assert codes == {0, 1}


@pytest.mark.parametrize("command", ["-e sync", "split --layout=flux"])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_run_changes_a_secret_that_a_file_stores(seed, command, tmp_path):
    def write(text, **options):
        return hookfilter(*command.split(), "-n", "app", "-o", tmp_path / "out", stdin=text,
                          **options)
    chart = chart_for("app", random.Random(seed))
    write(render(chart))
    before = files_in(tmp_path)
    code = write(damaged(chart, random.Random(seed)), code=None).code
    assert code == 0 or (code == 1 and files_in(tmp_path) == before)
    original = {label(item): item["stringData"] for item in chart if item["kind"] == "Secret"}
    for item in load(b"\n---\n".join(text for path, text in files_in(tmp_path).items()
                                     if not path.endswith(".hookfilter"))):
        if item["kind"] == "Secret" and item["metadata"].get("namespace", "app") == "app":
            assert item["stringData"] == original[label(item)]
