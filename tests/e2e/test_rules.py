"""Each rule: that its fixtures trip it and nearly trip it, and what its repair does."""

import itertools
import re

import pytest

from objects import (CLEANED, POST, PRE, account, binding, claim, config_map, deployment, job,
                     role, secret)
from oracle import original_label
from support import FIXTURES, findings, hookfilter, wave

RULES = re.findall(r"(?m)^## (\S+)$", hookfilter("rules").out)
TARGETS = ("plain", "argocd", "kapp", "helm")
MAKES_TLS = ["sh", "-c", 'kubectl create secret tls "web-tls" --cert=c --key=k']


def waves(chart, *flags):
    return {original_label(item): wave(item) for item in hookfilter(*flags, stdin=chart).objects}


@pytest.mark.parametrize("rule", RULES)
def test_a_fixture_trips_the_rule_and_one_nearly_does(rule, tmp_path):
    def is_reported(name, *flags):
        path = FIXTURES / "rules" / rule / f"{name}.yaml"
        words = re.search(r"# run: hookfilter (.*)", path.read_text())[1].split()
        result = hookfilter(*words, *flags, stdin=path.read_bytes(), code=None, cwd=tmp_path)
        assert result.code in (0, 1)
        return f"[{rule}]" in result.out + result.err
    assert is_reported("trips")
    assert not is_reported("near-miss")
    assert not is_reported("trips", "--disable", rule)
    assert not is_reported("trips", f"--ignore=.*={rule}")


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_that_every_object_ignores_repairs_nothing(rule):
    chart = (FIXTURES / "rules" / rule / "trips.yaml").read_text()
    for target, event in itertools.product(TARGETS, ("upgrade", "sync")):
        flags = ["-t", target, "-e", event]
        ignored = hookfilter("plan", "--format=json", *flags, f"--ignore=.*={rule}", stdin=chart)
        assert rule not in {finding["rule"] for finding in ignored.json["findings"]}
        # Only a finding that needs the user's decision, of another rule, stops the filter.
        code = int("error" in {finding["severity"] for finding in ignored.json["findings"]})
        assert hookfilter(*flags, f"--ignore=.*={rule}", stdin=chart, code=code).out == hookfilter(
            *flags, "--disable", rule, stdin=chart, code=code).out


@pytest.mark.parametrize("event, others, task, moves", [
    ("upgrade", [deployment(init=["job/app-seed"])], job("app-seed", POST), True),
    ("upgrade", [deployment(init=["check-migrations"])], job("db", POST, args=["migrate"]), True),
    ("sync", [deployment(init=["check-migrations"])], job("users", POST, init=["migrate"]), False),
    ("sync", [deployment(init=["app-seed"])], job("app-seed", "post-upgrade"), True),
    ("sync", [deployment(init=["check-migrations"])], job("migrate", "post-upgrade"), False),
    ("install", [deployment()], job("app-init", POST), True),
    ("upgrade", [deployment()], job("app-init", POST), False),
    ("install", [deployment()], job("app-initial-report", POST), False),
    ("install", [deployment(), job("a", POST)], job("app-setup", POST, args=["migrate"]), True),
    ("install", [deployment(), job("a", POST)], job("app-setup", POST), False),
    ("install", [deployment(), job("migrate-db", PRE)], job("app-init", POST), False),
    ("install", [deployment(), deployment("late", POST, weight=5)], job("app-init", POST), False),
    ("install", [config_map("c")], job("app-init", POST, args=["migrate"]), False),
    ("install", [deployment(ns="other")], job("app-init", POST, ns="own"), False),
    ("install", [deployment()], job("db-sync", POST), True),
    ("install", [deployment()], job("schema-registry-acl", POST), False),
    ("install", [deployment()], job("create-cluster", POST, args=["ctl", "init"]), True),
    ("install", [deployment()], job("repo", POST, args=["git", "init"], image="git"), False),
    ("install", [deployment(init=["check-migrations"])], job("migrations-cleanup", POST), False),
    ("upgrade", [deployment(env={"WAIT_FOR_JOB": "seed"})], job("seed", POST), True),
    ("upgrade", [deployment(env={"MODE": "seed"})], job("seed", POST), False),
    ("install", [deployment(secret="web-tls")], job("certs", POST, args=MAKES_TLS), True),
    ("sync", [deployment(config="web-tls")], job("certs", POST, args=MAKES_TLS), True),
    ("upgrade", [deployment(secret="web-tls")], job("certs", POST, args=MAKES_TLS), False),
    ("install", [deployment(secret="web")], job("certs", POST, args=MAKES_TLS), False),
    ("install", [deployment(secret="web-tls"), secret("web-tls")],
     job("certs", POST, args=MAKES_TLS), False),
    ("install", [deployment(secret="web-tls"), job("early", PRE, args=MAKES_TLS)],
     job("certs", POST, args=MAKES_TLS), False),
    ("install", [deployment(secret="web-tls")],
     job("certs", POST, args=["patch", "--secret-name=web-tls"]), False),
    ("install", [deployment(secret="web-tls")],
     job("user", POST, args=["create", "--key=/run/web-tls"], secret="web-tls"), False),
])
def test_the_evidence_of_a_deadlock(event, others, task, moves):
    assert (waves([*others, task], "-e", event)[original_label(task)] == 0) == moves


def test_a_deadlocked_task_takes_its_needs_and_the_earlier_tasks_along_in_order():
    chart = [account("a", POST), binding("r", "a", POST), role("r", POST), job("notify", POST),
             job("bucket", POST), job("migrate", POST, weight=1, account="a"),
             job("report", POST, weight=2), deployment(init=["wait-for-migrations"])]
    assert {name: number for name, number in waves(chart).items() if number != 0} == {
        "Job/bucket": -2, "Job/notify": -1, "Job/report": 1}


def test_a_matching_name_alone_only_warns():
    chart = [job("a", POST), job("app-setup", POST), deployment()]
    assert findings(chart) == {("wait-deadlock", "Job/app-setup", False)}


def test_the_first_sync_does_not_hang_on_a_task_for_upgrades():
    chart = [job("split", "post-install,pre-upgrade"), job("needy", "pre-upgrade", account="a"),
             job("free", "pre-upgrade"), account("a")]
    assert waves(chart, "-e", "sync") == {"Job/free": -3, "ServiceAccount/a": -2, "Job/needy": -1,
                                          "Job/split": 0}
    assert {one for one in findings(chart, "-e", "sync") if not one[2]} == {
        ("sync-phase", "Job/split", False)}


@pytest.mark.parametrize("flags, stays", [
    ("-e install", True), ("-e sync", False), ("-e install -t kapp", False), ("-t helm", True),
    ("-e sync --disable job-ttl", True)])
def test_a_ttl_goes_only_where_it_does_harm(flags, stays):
    result = hookfilter(*flags.split(), stdin=[job("task", PRE, ttl=0), job("plain", ttl=5)])
    assert ("ttlSecondsAfterFinished" in result.find("Job/task")["spec"]) == stays
    assert result.find("Job/plain")["spec"].get("ttlSecondsAfterFinished") == (5 if stays else None)


def test_a_durable_hook_comes_with_its_first_user_and_stays():
    chart = [claim("data", "pre-install", weight=-9), account("web", "post-install"),
             claim("scratch", PRE, weight=-9), job("seed", PRE, claim="scratch"),
             secret("key", PRE), deployment(account="web", claim="data", secret="key")]
    for event in ("install", "upgrade", "rollback", "sync"):
        found = waves(chart, "-e", event)
        assert found["PersistentVolumeClaim/data"] == found["ServiceAccount/web"] == 0
        assert found["PersistentVolumeClaim/scratch"] == found.get("Job/seed", 0)
        assert found["Secret/key"] <= 0


def test_rbac_that_helm_takes_away_again_does_not_become_durable():
    chart = [account("web"), deployment(account="web"), job("seed", "pre-install", account="web"),
             role("loan", "pre-install", policy=CLEANED),
             binding("loan", "web", "pre-install", policy=CLEANED)]
    assert set(waves(chart, "-e", "upgrade")) == {"ServiceAccount/web", "Deployment/web"}


def test_an_install_only_secret_that_a_workload_uses_needs_a_decision():
    chart = [secret("key", "pre-install"), deployment(secret="key")]
    result = hookfilter("-q", "-e", "upgrade", stdin=chart, code=1)
    assert result.out == "" and "--move 'Secret/key=drop'" in result.err
    assert "Secret/key" in waves(chart, "-e", "upgrade", "--move", "Secret/key=pre", "--strict")
    assert "Secret/key" not in waves(chart, "-e", "upgrade", "--move", "Secret/key=drop")
    assert ("install-only", "Secret/key", False) in findings(chart, "-e", "sync")


def test_what_a_task_needs_moves_ahead_of_it_and_a_claim_beside_it():
    chart = [job("first", PRE), job("second", PRE, account="a", claim="c"), account("a"),
             binding("r", "a"), role("r"), claim("c"), config_map("unused")]
    assert waves(chart) == {"Job/first": -3, "ServiceAccount/a": -2, "Role/r": -2,
                            "RoleBinding/r": -2, "PersistentVolumeClaim/c": -1, "Job/second": -1,
                            "ConfigMap/unused": 0}


def test_a_tasks_name_follows_its_content_and_its_config_maps():
    def name(**changes):
        chart = [job("x" * 53 + "-" + "y" * 9, PRE, config="c", image=changes.get("image", "a")),
                 config_map("c", PRE, value=changes.get("value", "a")),
                 config_map("other", value=changes.get("other", "a"))]
        return hookfilter("-e", "upgrade", stdin=chart).find("Job/")["metadata"]["name"]
    assert re.fullmatch("x{53}-[0-9a-f]{8}", name())
    assert name() == name(other="b")
    assert len({name(), name(image="b"), name(value="b")}) == 3


def test_generated_names_are_stable_and_distinct():
    chart = [job("a-", PRE), job("a-", PRE), config_map("a-")]
    result = hookfilter(stdin=chart)
    assert len({item["metadata"]["name"] for item in result.objects}) == 3
    assert "generateName" not in result.out and hookfilter(stdin=chart).out == result.out


def test_a_move_beats_every_rule_and_the_last_one_wins():
    chart = [job("app-init", POST), job("seed", PRE, account="a"), account("a"), config_map("c"),
             deployment()]
    moves = ["--move=Job/app-init=post", "--move=ServiceAccount/a=main", "--move=Config.*=pre",
             "--move=ConfigMap/c=drop", "--move=seed=drop"]
    assert waves(chart, *moves) == {"Job/seed": -1, "ServiceAccount/a": 0, "Job/app-init": 1,
                                    "Deployment/web": 0}
    result = hookfilter("--strict", *moves, stdin=chart, code=1)
    assert result.out == "" and "'seed' matches nothing" in result.err
    assert "Job/seed would wait forever [late-dependency]" in result.err
    assert hookfilter("--strict", stdin=chart).err.count("repaired: ") == 2


@pytest.mark.parametrize("pattern, moves", [
    ("Job/app-uninstall", True), ("Job/.*-uninstall", True), ("Job/(app-uninstall|app-a)", True),
    ("Job/.*", False), ("Job/app-.*", False), (".*", False)])
def test_a_delete_hook_is_moved_only_by_name(pattern, moves):
    chart = [job("app-uninstall", "pre-delete"), job("app-a", PRE)]
    assert ("Job/app-uninstall" in waves(chart, "--move", f"{pattern}=main")) == moves


@pytest.mark.parametrize("target, hook, policy, is_gone", [
    ("plain", "pre-delete", "hook-succeeded", True), ("plain", "pre-delete", None, False),
    ("plain", PRE, None, False), ("kapp", PRE, None, True), ("kapp", "pre-delete", None, True),
    ("kapp", "pre-delete,post-delete", "hook-succeeded", False)])
def test_a_hook_that_is_gone_before_its_post_delete_task_is_named(target, hook, policy, is_gone):
    chart = [config_map("notes", hook, policy=policy), job("bye", "post-delete", config="notes")]
    result = hookfilter("-t", target, "--only", "post-delete", stdin=chart)
    assert ("It needs ConfigMap/notes (<stdin>:2), which will not be" in result.err) == is_gone
