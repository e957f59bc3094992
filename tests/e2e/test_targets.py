"""The annotations of each target."""

import pytest

from objects import (CLEANED, POST, PRE, account, claim, config_map, deployment, job, namespace,
                     secret)
from oracle import argo_moment, bare, kapp_moments, late_needs
from support import ARGO, annotations, dump, hookfilter, is_kapp_config, label, load

KAPP = "kapp.k14s.io/"
KEEP = {"helm.sh/resource-policy": "keep"}


def marks(prefix, chart, *flags):
    """The annotations below `prefix` of each object of the output."""
    return {label(item): {key[len(prefix):]: value for key, value in annotations(item).items()
                          if key.startswith(prefix)}
            for item in hookfilter(*flags, stdin=chart).objects}


def argo(chart, *flags):
    return marks(ARGO, chart, "-t", "argocd", *flags)


def test_argocd_gets_its_own_hooks_waves_and_policies():
    def hook(phases, number, policy="BeforeHookCreation"):
        return {"hook": phases, "sync-wave": str(number), "hook-delete-policy": policy}
    assert argo([
        namespace("n"), account("a", PRE, policy="hook-succeeded"),
        job("b", PRE, account="a", policy="hook-failed"), job("c", PRE, ttl=0), deployment(),
        job("db-init", POST), job("gen-", POST, weight=1, policy="hook-succeeded"),
        job("x", "pre-delete"), job("y", "post-delete"), job("t", "test"), job("r", "pre-rollback"),
    ]) == {
        "Namespace/n": {},
        "ServiceAccount/a": hook("PreSync", -2, "HookSucceeded"),
        "Job/b": hook("PreSync", -2, "BeforeHookCreation,HookFailed"),
        "Job/c": hook("PreSync", -1, "BeforeHookCreation,HookSucceeded"),
        "Deployment/web": {}, "Job/db-init": hook("Sync", 0),
        "Job/gen-": hook("PostSync", 1, "HookSucceeded"),
        "Job/x": hook("PreDelete", 2), "Job/y": hook("PostDelete", 3)}


@pytest.mark.parametrize("events", [PRE, POST])
@pytest.mark.parametrize("removal", [{"policy": CLEANED}, {"ttl": 3600}], ids=["policy", "ttl"])
def test_argocd_leaves_a_task_that_a_workload_watches(events, removal):
    def policy(watched, *flags):
        chart = [deployment(init=["job", watched]), job("schema", events, **removal)]
        return argo(chart, *flags)["Job/schema"]["hook-delete-policy"]
    assert policy("schema") == "BeforeHookCreation"
    assert policy("another") == "BeforeHookCreation,HookSucceeded"
    assert policy("schema", "--disable=early-delete") == "BeforeHookCreation,HookSucceeded"


def test_lint_notes_a_watched_task_and_argocd_warns_if_it_would_block_a_delete():
    chart = [deployment(init=["job", "schema"]), job("schema", PRE + ",pre-delete", policy=CLEANED)]
    assert "Deployment/web waits to see it" in hookfilter("lint", stdin=chart).out
    assert "takes it for done" in hookfilter("-t", "argocd", stdin=chart).err
    assert "takes it for done" not in hookfilter("-t", "argocd", stdin=chart[1:]).err


def test_a_hook_with_an_ordinary_object_on_its_other_side_is_a_sync_hook():
    found = argo([job("a", PRE), job("b", PRE, account="web"), account("web"), job("c", POST),
                  deployment("late", POST, weight=1), job("d", POST, weight=2)])
    assert [(name, m.get("hook"), m["sync-wave"]) for name, m in found.items()] == [
        ("Job/a", "PreSync", "-3"), ("ServiceAccount/web", None, "-2"), ("Job/b", "Sync", "-1"),
        ("Job/c", "Sync", "1"), ("Deployment/late", None, "2"), ("Job/d", "PostSync", "3")]


def test_what_must_last_is_neither_pruned_nor_deleted():
    found = argo([claim("data", "pre-install"),
                  config_map("kept", notes={**KEEP, ARGO + "sync-options": "Replace=true"})])
    unseen = {"compare-options": "IgnoreExtraneous"}
    assert found == {
        "ConfigMap/kept": {"sync-options": "Replace=true,Prune=false,Delete=false", **unseen},
        "PersistentVolumeClaim/data": {"sync-options": "Prune=false,Delete=false", **unseen}}


def test_the_authors_own_annotations_win_and_their_waves_are_kept_clear():
    own = {ARGO + "hook": "Sync", ARGO + "hook-delete-policy": "HookFailed"}
    found = argo([job("own", "pre-upgrade", notes=own), job("pre", PRE), job("post", POST),
                  config_map("low", notes={ARGO + "sync-wave": -5}),
                  config_map("high", notes={ARGO + "sync-wave": 7})])
    assert found["Job/own"] == {"hook": "Sync", "hook-delete-policy": "HookFailed"}
    assert (found["Job/pre"]["sync-wave"], found["Job/post"]["sync-wave"]) == ("-6", "8")
    chart = [job("a", POST, weight=1, account="b", notes={ARGO + "sync-wave": 5}),
             account("b", POST)]
    assert late_needs(hookfilter("-t", "argocd", stdin=chart).objects, argo_moment) == []


@pytest.mark.parametrize("version, events, policy", [
    ("1.7", PRE, "BeforeHookCreation"), ("1.8", PRE, "BeforeHookCreation,HookSucceeded"),
    ("3.4", PRE + ",post-delete", "BeforeHookCreation,HookSucceeded"),
    ("3.2", PRE + ",post-delete", "BeforeHookCreation"),
    ("3.4", "post-delete", "BeforeHookCreation,HookSucceeded")])
def test_support_is_cleaned_up_unless_that_would_be_too_early(version, events, policy):
    chart = [account("a", events, policy=CLEANED), job("b", events, account="a")]
    found = argo(chart, "--argocd-version", version)
    assert found["ServiceAccount/a"]["hook-delete-policy"] == policy


@pytest.mark.parametrize("version, events, phases, warns", [
    ("2.9", "post-delete", "PostDelete", True), ("2.10", "post-delete", "PostDelete", False),
    ("3.2", "pre-delete", "PreDelete", True), ("3.3", "pre-delete", "PreDelete", False),
    ("3.3.4", POST + ",post-delete", "PostSync", True),
    ("3.3", POST + ",post-delete", "PostSync,PostDelete", False),
    ("latest", f"{PRE},{POST}", "PreSync,PostSync", False)])
def test_a_hook_gets_the_phases_that_the_version_runs(version, events, phases, warns):
    result = hookfilter("-t", "argocd", "--argocd-version", version,
                        stdin=[job("a", events), config_map("c")])
    assert annotations(result.find("Job/"))[ARGO + "hook"] == phases
    assert ("warning" in result.err) == warns


def test_a_delete_hook_never_displaces_its_ordinary_twin():
    assert argo([account("a"), account("a", "post-delete")]) == {"ServiceAccount/a": {}}


def test_kapp_gets_groups_rules_and_strategies():
    chart = [namespace("n"), secret("key", "pre-install"), job("once", "pre-install", weight=1),
             job("always", POST), claim("data", PRE), deployment(secret="key", claim="data"),
             job("uninstall", "pre-delete")]
    objects = hookfilter("-t", "kapp", stdin=chart).objects
    assert [kapp_moments(objects)(item) for item in objects] == [0, 1, 2, 3, 3, 4]
    for event in ("sync", "upgrade"):
        found = {name: (m.get("update-strategy"), m.get("delete-strategy"))
                 for name, m in marks(KAPP, chart, "-t", "kapp", "-e", event).items()}
        assert found.pop("Job/once", None) == (("skip", None) if event == "sync" else None)
        assert found == {"Namespace/n": (None, None), "Secret/key": ("skip", "orphan"),
                         "PersistentVolumeClaim/data": (None, "orphan"),
                         "Deployment/web": (None, None), "Job/always": ("always-replace", None)}


def test_kapp_gets_its_config_once_and_only_for_tasks(tmp_path):
    def configs(text):
        return sum(map(is_kapp_config, load(text)))
    chart = [job("a", PRE), deployment()]
    first = hookfilter("-t", "kapp", stdin=chart).out
    assert configs(first) == 1 and hookfilter("-t", "kapp", stdin=first).out == first
    assert configs(hookfilter(stdin=first).out) == 0
    assert configs(hookfilter("-t", "kapp", stdin=chart[1:]).out) == 0
    hookfilter("split", "-t", "kapp", "-o", tmp_path, stdin=chart)
    assert configs((tmp_path / "90-config.yaml").read_text()) == 1
    request = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": chart}
    assert is_kapp_config(hookfilter("-t", "kapp", stdin=[request]).objects[0]["items"][-1])


def test_kapp_keeps_a_claim_that_a_delete_task_shares_and_leaves_a_filled_secret_alone():
    chart = [claim("data", "pre-install,pre-delete"), job("save", "pre-delete", claim="data"),
             secret("token", PRE, value=""), deployment(secret="token")]
    farewell = marks(KAPP, chart, "-t", "kapp", "--only=pre-delete")
    assert farewell["PersistentVolumeClaim/data"]["delete-strategy"] == "orphan"
    assert marks(KAPP, chart, "-t", "kapp")["Secret/token"]["update-strategy"] == "skip"


def test_helm_gets_its_input_back_if_no_repair_is_due():
    text = dump([job("z", "pre-delete"), job("a-", PRE, ttl=0), namespace("n"), account("a"),
                 account("a", "pre-upgrade"), claim("data", "pre-install"), job("t", "test")])
    assert hookfilter("-t", "helm", "-e", "upgrade", stdin=text).out == text


def test_for_helm_a_deadlocked_task_is_ordinary_and_stays_a_hook_for_its_other_events():
    chart = [deployment(), account("own", POST), config_map("shared", POST + ",pre-delete"),
             job("db-migrate", "post-install,pre-upgrade", account="own", config="shared", ttl=0)]
    web, own, shared, ordinary, hook = hookfilter("-t", "helm", stdin=chart).objects
    assert "helm.sh/hook" not in {**annotations(own), **annotations(ordinary)}
    assert label(ordinary).startswith("Job/db-migrate-") and "ttl" not in dump([ordinary])
    assert annotations(shared)["helm.sh/hook"] == "pre-install,pre-upgrade,pre-delete"
    assert annotations(hook) == {"helm.sh/hook": "pre-upgrade"} and bare(hook) == bare(chart[3])


@pytest.mark.parametrize("events, warns", [("post-install", True), (POST, False)])
def test_for_helm_an_install_only_task_that_becomes_ordinary_gets_a_warning(events, warns):
    result = hookfilter("-t", "helm", stdin=[deployment(init=["job", "app-init"]),
                                             job("app-init", events)])
    assert "helm.sh/hook" not in annotations(result.find("Job/app-init-"))
    assert ("[install-only]" in result.err) == warns


def test_for_helm_no_guess_makes_an_install_only_task_run_at_upgrades():
    chart = [deployment(), job("app-init", "post-install")]
    result = hookfilter("-t", "helm", stdin=chart)
    assert result.objects == chart and "Job/app-init may deadlock" in result.err


def test_for_helm_late_support_gets_a_lower_weight_and_an_ordinary_object_stays_one():
    chart = [job("a", "pre-delete", weight=3, account="z"), account("z", "pre-delete", weight=3),
             job("b", "pre-install", config="c"), config_map("c")]
    result = hookfilter("-t", "helm", stdin=chart)
    assert annotations(result.find("ServiceAccount/"))["helm.sh/hook-weight"] == "2"
    assert result.find("ConfigMap/") == config_map("c")
    assert "Job/b would wait forever" in result.err and "It needs ConfigMap/c (" in result.err
