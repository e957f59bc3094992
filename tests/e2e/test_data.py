"""No move and no repair puts an object where a consumer deletes it, or Kubernetes does."""

import random

import pytest

import objects as make
from generated import SEEDS
from objects import CLEANED, POST, PRE
from oracle import DATA, argo_moment, events, helm_moment
from support import (ARGO, annotations, files_in, findings, hookfilter, label, load, loss, run,
                     said, tool, wave)

EVENTS = [PRE, POST, "pre-install", "post-install", "pre-upgrade", "pre-delete", "test"]
KAPP = "kapp.k14s.io/"


def marks(rng, chance):
    if rng.random() > chance:
        return {}
    return {"hook": ",".join(rng.sample(EVENTS, rng.choice([1, 1, 2]))),
            "weight": rng.choice([None, -5, 10]),
            "policy": rng.choice([None, CLEANED, "hook-succeeded", "hook-failed"])}


def generate(seed):
    """A chart whose tasks trip the repairs, the flags that move its data, and what they move."""
    rng = random.Random(seed)
    data = [make.namespace("n", **marks(rng, 0.4)), make.crd("Ant", **marks(rng, 0.4))]
    for name in "mz":
        claim = make.claim(name, **marks(rng, 0.7))
        claim["spec"]["volumeName"] = name
        data += [claim, make.volume(name, **marks(rng, 0.7))]
    chart = [*data, make.deployment(init=["job", "db-migrate"]),
             make.job("db-migrate", POST, claim="m"), make.job("a-seed", PRE, claim="z")]
    moved = [label(item) for item in rng.sample(data, rng.choice([0, 1, 1, 2]))]
    return chart, [f"--move={name}={rng.choice(['pre', 'main', 'post'])}" for name in moved], moved


def of_the_release(item, moved):
    """Whether it is data that an install or upgrade puts in place. A delete hook's is scratch."""
    is_deployed = not events(item) or any(e.endswith(("install", "upgrade")) for e in events(item))
    return item["kind"] in DATA and (is_deployed or label(item) in moved)


def helm_deletes(before, after):
    """Whether an install, an upgrade or a switch to the filter deletes it, or a new uninstall."""
    if not events(after):
        return bool(events(before)) and annotations(after).get("helm.sh/resource-policy") != "keep"
    policy = annotations(after).get("helm.sh/hook-delete-policy", "before-hook-creation")
    by_policy = "before-hook-creation" in policy or "hook-succeeded" in policy
    return not events(before) or (by_policy and after["kind"] != "CustomResourceDefinition")


def objects_in(directory):
    return [(path, item) for path, content in files_in(directory).items()
            if path.endswith(".yaml") for item in load(content) if "metadata" in item]


@pytest.mark.parametrize("consumer", ["helm", "chart"])
@pytest.mark.parametrize("seed", SEEDS)
def test_helm_gets_data_as_its_author_wrote_it_or_where_it_is_safe(seed, consumer, tmp_path):
    chart, flags, moved = generate(seed)
    words = ["-t", "helm"] if consumer == "helm" else ["split", "--layout=chart", "-o", tmp_path]
    result = hookfilter(*words, *flags, stdin=chart, code=None)
    is_refused = result.code != 0
    if is_refused:
        assert result.code == 1 and "[unsafe-move]" in result.err
        assert any(not flag.endswith("=main") for flag in flags)
        assert result.out == "" and not files_in(tmp_path)
        result = hookfilter(*words, *flags, "--disable=unsafe-move", stdin=chart)
    output = result.objects if consumer == "helm" else [item for _, item in objects_in(tmp_path)]
    for before in chart:
        if of_the_release(before, moved):
            (after,) = [item for item in output if label(item) == label(before)]
            is_untouched = after == before and (is_refused or label(before) not in moved)
            assert is_untouched or not helm_deletes(before, after), label(before)


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_stream_neither_prunes_nor_replaces_data(seed, target):
    chart, flags, moved = generate(seed)
    hooks = {label(item) for item in chart if events(item)}
    ours = {label(item) for item in chart if of_the_release(item, moved)}
    present = set()
    for event in ("install", "upgrade", "rollback", "sync"):
        output = hookfilter("-t", target, "-e", event, *flags, stdin=chart).objects
        data = {label(item): annotations(item) for item in output if label(item) in ours
                and (target != "argocd" or argo_moment(item) is not None)}
        assert present <= set(data)
        present = set(data)
        for name, notes in data.items():
            assert ARGO + "hook" not in notes and "helm.sh/hook" not in notes, name
            assert notes.get(KAPP + "update-strategy") in (None, "skip")
            if name in hooks and target == "argocd":
                assert notes[ARGO + "sync-options"] == "Prune=false,Delete=false"
            if name in hooks and target == "kapp":
                assert notes[KAPP + "delete-strategy"] == "orphan"
    assert present == ours


@pytest.mark.parametrize("seed", SEEDS)
def test_flux_prunes_only_the_claims_and_volumes_of_main_and_forces_no_data(seed, tmp_path):
    chart, flags, _ = generate(seed)
    hookfilter("split", "--layout=flux", "-o", tmp_path, "--path=.", *flags, stdin=chart)
    found = objects_in(tmp_path)
    owners = {item["spec"]["path"]: item["spec"] for _, item in found
              if item["kind"] == "Kustomization"}
    for path, item in found:
        if item["kind"] in DATA:
            folder = path.split("/")[0]
            assert not owners[f"./{folder}"].get("force"), path
            is_as_unfiltered = folder == "main" and item in chart[2:]
            assert is_as_unfiltered or annotations(item).get(
                "kustomize.toolkit.fluxcd.io/prune") == "disabled", path


@pytest.mark.parametrize("seed", SEEDS)
def test_the_operator_deletes_no_data_at_an_upgrade(seed, tmp_path):
    chart, flags, _ = generate(seed)
    hookfilter("split", "--layout=cso", "-o", tmp_path, *flags, stdin=chart)
    stages = load((tmp_path / "clusteraddon.yaml").read_text())[0]["addonStages"]
    found = objects_in(tmp_path)

    def data(stage, action):
        charts = {step["name"] for step in stages[stage] if step["action"] == action}
        return {label(item) for path, item in found
                if item["kind"] in DATA and path.split("/")[0] in charts}
    assert data("AfterControlPlaneInitialized", "apply") <= data("BeforeClusterUpgrade", "apply")
    assert data("BeforeClusterUpgrade", "apply") and not data("BeforeClusterUpgrade", "delete")


@pytest.mark.parametrize("seed", SEEDS)
def test_apply_deletes_no_data(seed):
    chart, flags, _ = generate(seed)
    for event in ("install", "upgrade"):
        steps = hookfilter("apply", "--dry-run", "-e", event, *flags, stdin=chart,
                           env={"KUBECTL": tool("kubectl")}).out
        assert "apply Deployment/web" in steps
        assert not [kind for kind in DATA if f"delete {kind}/" in steps]


@pytest.mark.parametrize("where", ["pre", "main", "post"])
def test_a_move_frees_data_from_its_authors_argo_cd_hook(where):
    chart = [make.claim("data", notes={ARGO + "hook": "PreSync"})]
    (claim,) = hookfilter("-t", "argocd", f"--move=.*/data={where}", stdin=chart).objects
    assert ARGO + "hook" not in annotations(claim)
    assert annotations(claim)[ARGO + "sync-options"] == "Prune=false,Delete=false"


def test_helm_gets_a_warning_about_a_hook_that_precedes_its_namespace():
    def warns(space, events, *flags):
        chart = [space, make.job("prepare", events, ns="mon")]
        return "It is in Namespace/mon (" in hookfilter(*flags, stdin=chart).err
    assert warns(make.namespace("mon"), PRE, "-t", "helm")
    assert warns(make.namespace("mon", "pre-install", weight=1), PRE, "-t", "helm")
    assert warns(make.namespace("mon"), PRE, "--move=Namespace/mon=main")
    assert not warns(make.namespace("mon", "pre-install", weight=-1), PRE, "-t", "helm")
    assert not warns(make.namespace("mon"), "pre-upgrade,post-install", "-t", "helm")
    assert not warns(make.namespace("mon"), PRE, "-t", "helm", "-n", "mon")
    assert not warns(make.namespace("mon"), PRE)


@pytest.mark.parametrize("render", [
    loss("namespace-advice-1"), loss("fix-for-a-namespace"),
    [make.claim("data"), make.job("seed", PRE, claim="data")],
    [make.claim("data"), make.job("wipe", "post-delete", claim="data")]], ids=range(4))
def test_lint_never_advises_making_data_a_hook(render):
    found = hookfilter("lint", "-t", "helm", "--format=json", stdin=render, code=1).json["findings"]
    (fix,) = {one["fix"] for one in found
              if one["severity"] != "note" and one["rule"] != "idle-claim"}
    assert "yourself, annotate it with helm.sh/resource-policy=keep" in fix and "hook" not in fix
    objects = load(render) if isinstance(render, str) else render
    hookfilter("lint", "-t", "helm", stdin=objects[1:])


@pytest.mark.parametrize("render, code", [
    (loss("namespace-advice-2"), 1), ([make.namespace("n", "pre-install")], 1),
    ([make.claim("c", "post-upgrade")], 1), ([make.claim("c", "pre-install", policy=CLEANED)], 1),
    ([make.make("example.com/v1", "Ledger", "books", PRE)], 1),
    ([make.claim("c", "pre-install")], 0), ([make.claim("c", "test")], 0)], ids=range(7))
def test_lint_warns_of_data_that_helm_deletes_as_a_hook(render, code):
    out = hookfilter("lint", "-t", "helm", stdin=render, code=code).out
    assert (("warning", "data-hook") in said(out)) == bool(code)


@pytest.mark.parametrize("api, kind", [("example.com/v1", "Ledger"),
                                       ("kafka.strimzi.io/v1beta2", "KafkaTopic")])
def test_no_target_deletes_a_hook_that_may_hold_data(api, kind, tmp_path):
    chart = [make.make(api, kind, "books", PRE, policy=CLEANED), make.job("seed", PRE, weight=1)]

    def notes(*flags):
        return annotations(hookfilter(*flags, stdin=chart).find(kind))
    assert ARGO + "hook" not in notes("-t", "argocd")
    assert notes("-t", "argocd")[ARGO + "sync-options"].startswith("Prune=false")
    assert KAPP + "update-strategy" not in notes("-t", "kapp")
    assert notes("-t", "kapp")[KAPP + "delete-strategy"] == "orphan"
    assert notes("-e", "rollback") and ("data-hook", f"{kind}/books", False) in findings(
        chart, "-t", "helm")
    hookfilter("split", "--layout=flux", "-o", tmp_path, stdin=chart)
    (flux,) = [annotations(item) for _, item in objects_in(tmp_path) if item["kind"] == kind]
    assert flux["kustomize.toolkit.fluxcd.io/prune"] == "disabled" and "force" not in str(flux)
    row = f"--kinds={{group: {api.split('/')[0]}, kind: {kind}, holds-data: false}}"
    assert "HookSucceeded" in notes("-t", "argocd", row)[ARGO + "hook-delete-policy"]


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_claim_that_a_repair_made_ordinary_outlives_the_release(cluster, tmp_path, helm):
    ns = cluster.namespace()
    chart = [make.deployment(init=["job", "schema"]), make.claim("data", POST + ",pre-delete"),
             make.job("schema", POST, claim="data")]
    hookfilter("split", "--layout=chart", "-o", tmp_path, stdin=chart)
    for words in (["install", "app", tmp_path], ["upgrade", "app", tmp_path], ["uninstall", "app"]):
        run(tool(helm), *words, "-n", ns, "--timeout=20s")
    assert [action for action in cluster.audit(ns) if action.endswith("/data")] == [
        "create persistentvolumeclaims/data"]


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp", "helm"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_token_never_precedes_its_account(seed, target):
    rng = random.Random(seed)

    def when():
        return {"hook": rng.choice([None, None, PRE, POST]), "weight": rng.choice([None, -5, 10]),
                "policy": rng.choice([None, CLEANED])}
    owner = rng.choice(["a", "z"])
    chart = [make.account(owner, **when()), make.token("key", owner, **when()),
             make.job(rng.choice(["b", "y-migrate"]), rng.choice([PRE, POST]), secret="key"),
             make.deployment(secret=rng.choice([None, "key"]))]
    result = hookfilter("-t", target, stdin=chart)
    account, token = result.find("ServiceAccount/"), result.find("Secret/")
    if target == "helm":
        assert helm_moment(account) < helm_moment(token) or (
            ("late-dependency", "Secret/key", False) in findings(chart, "-t", "helm"))
        return
    assert result.objects.index(account) < result.objects.index(token)
    if target == "argocd":
        assert argo_moment(account) <= argo_moment(token)
        assert ARGO + "hook" in annotations(token) or ARGO + "hook" not in annotations(account)
    if target == "kapp" and wave(account) == wave(token):
        group = annotations(account)[KAPP + "change-group.hookfilter-accounts"]
        assert f"upsert after upserting {group}" in annotations(token).values()


def test_apply_creates_the_account_before_its_token(cluster):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[make.account("reviewer"), make.token("key", "reviewer"),
                                         make.job("configure", "pre-install", secret="key")])
    assert cluster.audit(ns) == [
        "create serviceaccounts/reviewer", "create secrets/key", "create jobs/configure"]
