"""What Argo CD gets for its later syncs, and for hooks that have its own annotations."""

import pytest

from models.argocd import has_option, is_hook, phases_of, policies_of, wave_of
from objects import (CLEANED, POST, PRE, account, binding, claim, config_map, crd, deployment, job,
                     make, role, secret, service)
from support import ARGO, annotations, findings, hookfilter, label

WRITES_SECRETS = [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["patch"]}]


def argo(chart, *flags):
    """The output by label. A second pass has to leave it as it is."""
    result = hookfilter("-t", "argocd", *flags, stdin=chart)
    assert hookfilter("-t", "argocd", stdin=result.raw).out == result.out
    return {label(item): item for item in result.objects}


def own(phases, **more):
    return {"notes": {ARGO + "hook": phases,
                      **{ARGO + key.replace("_", "-"): value for key, value in more.items()}}}


def moment(item):
    return phases_of(item), wave_of(item)


@pytest.mark.parametrize("hook, others, stays", [
    (config_map("x", PRE), [], True),
    (config_map("x", "pre-install"), [], True),
    (secret("x", PRE), [], True),
    (role("x", PRE), [], True),
    (secret("x", "pre-install"), [], False),
    (secret("x", PRE, notes={"helm.sh/resource-policy": "keep"}), [], False),
    (secret("x", "pre-install", immutable=True), [], True),
    (secret("x", "pre-install", value=""), [], True),
    (secret("x", "pre-install"), [job("mint", PRE, args=["fill", "x"])], True),
    (secret("x", "pre-install"), [job("mint", PRE, account="a"), account("a", PRE),
                                  role("r", PRE, WRITES_SECRETS), binding("r", "a", PRE)], True),
    (make("v1", "ConfigMap", "x", "pre-install"), [job("mint", PRE, args=["fill", "x"])], False),
    (account("x", PRE), [], False),
    (service("x", hook=PRE), [], False),
    (claim("x", PRE), [], False),
    (make("example.com/v1", "Widget", "x", PRE), [], False),
])
def test_a_durable_hook_becomes_ordinary_only_if_creating_it_anew_does_harm(hook, others, stays):
    chart = [hook, *others, deployment(config="x", secret="x", account="x", claim="x")]
    assert is_hook(argo(chart)[label(hook)]) == stays
    assert not is_hook(argo(chart, f"--role={label(hook)}=durable")[label(hook)])


@pytest.mark.parametrize("marks", [{"hook": POST, "policy": CLEANED},
                                   {"hook": POST, "policy": "before-hook-creation,hook-failed"},
                                   own("PostSync", hook_delete_policy="HookSucceeded")])
def test_a_hook_that_a_workload_uses_is_there_for_its_first_pod_and_its_next(marks):
    found = argo([config_map("c", **marks), deployment(config="c")])["ConfigMap/c"]
    assert moment(found) == (["Sync"], 0) and policies_of(found) == {"BeforeHookCreation"}


def test_an_upgrade_does_not_empty_what_the_install_has_filled_in():
    chart = [config_map("a", "pre-install", value=""), config_map("b", "pre-install")]
    assert hookfilter("-t", "argocd", "-e", "upgrade", stdin=chart).labels == ["ConfigMap/b"]


@pytest.mark.parametrize("others, flags, is_last", [
    ([job("a", PRE, account="a"), account("a")], [], True),
    ([job("a", "post-install,pre-upgrade")], [], True),
    ([job("a", PRE, account="a"), account("a")], ["--ignore=Deployment/web=early-prune"], False),
    ([job("a", PRE, account="a"), account("a", PRE), crd("Ant")], [], False),
    ([job("db-init", POST)], [], False)])
def test_objects_are_pruned_last_only_where_our_waves_call_for_it(others, flags, is_last):
    result = hookfilter("-t", "argocd", *flags, stdin=[*others, deployment()])
    assert has_option(result.find("Deployment/"), "PruneLast=true") == is_last


@pytest.mark.parametrize("name, others, phase, is_early", [
    ("migrate", [], "PreSync", True),
    ("migrate", [deployment("db", image="postgres"), service("db", 5432)], "Sync", True),
    ("migrate", [deployment("cache", image="redis")], "Sync", False),
    ("migrate", [deployment("worker", init=["job", "migrate"])], "Sync", False),
    ("migrate", [job("create", "post-install", weight=-1)], "Sync", False),
    ("migrate", [job("check", "pre-install", weight=1)], "Sync", False),
    ("notify", [], "Sync", False)])
def test_a_migration_of_two_phases_holds_main_back_if_it_can(name, others, phase, is_early):
    task = job(name, "post-install,pre-upgrade", env={"DB_HOST": "db"})
    found = argo([task, deployment(), *others])
    assert phases_of(found[label(task)]) == [phase]
    assert (wave_of(found[label(task)]) < 0) == is_early
    assert "Deployment/db" not in found or (
        wave_of(found["Deployment/db"]) < wave_of(found[label(task)]))


def test_a_crd_gets_a_negative_wave_only_beside_other_ordinary_objects():
    def wave(*others):
        return wave_of(argo([crd("Ant"), job("a", PRE, account="a"), *others])[label(crd("Ant"))])
    assert (wave(account("a", PRE)), wave(account("a"))) == (0, -3)


def test_hooks_with_argo_cds_annotations_and_no_fault_keep_them():
    chart = [job("a", **own("PreSync")), job("b", **own("PreSync")), deployment(),
             job("c", **own("PreSync", sync_wave=5, hook_delete_policy="HookSucceeded")),
             job("db-migrate", **own("PostSync")), job("d", **own("Sync", sync_wave=-3)),
             job("e", **own("SyncFail")), job("f", **own("PostSync, PreSync", sync_wave=9)),
             config_map("g", **own("Skip")), job("h", **own("PreSync,Sync")),
             job("i", **own("PostDelete"))]
    found = argo(chart)
    for item in chart:
        assert {key: value for key, value in annotations(found[label(item)]).items()
                if key.startswith(ARGO)} == annotations(item)
    assert findings(chart, "-t", "argocd") == set()


def test_such_hooks_get_the_repairs_that_helms_do():
    found = argo([job("create", **own("PostSync", sync_wave=1)), deployment(init=["job", "seed"]),
                  job("seed", **own("PostSync", sync_wave=2, hook_delete_policy="HookSucceeded"))])
    assert [moment(item) for item in found.values()] == [
        (["PreSync"], -1), (["Sync"], 0), (["Sync"], 1)]
    assert policies_of(found["Job/seed"]) == {"BeforeHookCreation"}

    found = argo([claim("data", **own("Sync")), deployment(claim="data")])
    assert not is_hook(found["PersistentVolumeClaim/data"])

    found = argo([job("a", account="a", **own("PreSync")), job("b", **own("PreSync", sync_wave=1)),
                  account("a")])
    assert [moment(item) for item in found.values()] == [(["Sync"], w) for w in (-3, -2, -1)]


@pytest.mark.parametrize("where, phase", [("pre", "PreSync"), ("main", "Sync"),
                                          ("post", "PostSync")])
@pytest.mark.parametrize("written", ["PreSync", "Sync", "PostSync"])
def test_a_move_changes_their_phase(written, where, phase):
    found = argo([job("a", **own(written)), deployment()], f"--move=Job/a={where}")
    assert phases_of(found["Job/a"]) == [phase]


@pytest.mark.parametrize("accounts, version, stays", [
    ([account("a", PRE)], "3.4", True),
    ([account("a", PRE + ",post-delete")], "3.4", False),
    ([account("a", PRE + ",post-delete")], "3.3.4", True),
    ([account("a"), account("a", "post-delete")], "3.4", True),
    ([account("a")], "3.4", False),
    ([account("a", PRE)], "2.9", False)])
def test_what_a_post_delete_task_needs_outlasts_the_application(accounts, version, stays):
    tasks = [job("up", PRE, account="a"), job("down", "post-delete", account="a")]
    result = hookfilter("-t", "argocd", "--argocd-version", version, stdin=accounts + tasks)
    assert has_option(result.find("ServiceAccount/"), "Delete=false") == stays


def test_an_old_version_gets_the_delete_phase_that_it_runs():
    chart = [job("a", "pre-delete,post-delete")]
    assert annotations(argo(chart, "--argocd-version=3.2")["Job/a"])[ARGO + "hook"] == "PostDelete"


def test_the_lost_order_of_delete_tasks_gets_a_warning():
    chart = [job("backup", "pre-delete"), job("wipe", "pre-delete"), job("last", "post-delete")]
    assert findings(chart, "-t", "argocd") == {("lost-order", "Job/wipe", False)}


@pytest.mark.parametrize("name, flags, is_once", [
    ("keygen", [], True), ("keygen", ["--run-once=false"], False), ("api-check", [], False),
    ("api-check", ["--run-once"], True), ("check-and-seed", [], True),
    ("keygen", ["--ignore=Job/keygen=install-only"], False)])
def test_a_task_runs_once_unless_it_looks_safe_to_repeat(name, flags, is_once):
    result = hookfilter("-t", "argocd", *flags, stdin=[job(name, "pre-install"), deployment()])
    assert is_hook(result.find("Job/")) != is_once


def test_an_install_only_task_stays_a_hook_if_it_has_to_refill_one():
    chart = [job("keygen", "pre-install"), deployment(secret="key")]
    (task,) = [item for item in argo(chart).values() if item["kind"] == "Job"]
    assert not is_hook(task) and wave_of(task) < 0
    chart.append(secret("key", "pre-install", weight=-1, value=""))
    assert is_hook(argo(chart, "--run-once")["Job/keygen"])
    assert ("install-only", "Job/keygen", False) in findings(chart, "-t", "argocd", "--run-once")


def test_a_finding_says_that_a_hook_starts_no_auto_sync():
    assert findings([job("a", PRE)], "-t", "argocd") == {("unsynced-hook", "Job/a", False)}
    report = hookfilter("lint", "-t", "argocd", stdin=[job("a", PRE), deployment()]).out
    assert "start no auto-sync" in report


def test_long_prefixes_stay_distinct_and_short_ones_stay():
    prefixes = ["a" * 40 + "-one-", "a" * 40 + "-two-", "a" * 35 + "-"]
    found = [item["metadata"]["generateName"]
             for item in argo([job(prefix, PRE) for prefix in prefixes]).values()]
    assert len(set(found)) == 3 and prefixes[2] in found and max(map(len, found)) == 36
