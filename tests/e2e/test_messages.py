"""What a run says: its form, its length, and that each fix which it offers works."""

import itertools
import re
import shlex
from collections import Counter

import pytest

from objects import POST, PRE, config_map, deployment, job, secret, service
from support import FIXTURES, ROOT, dump, hookfilter, messages

TARGETS = ("plain", "argocd", "kapp", "helm", "flux", "cso", "apply")
CASES = sorted(path for folder in ("rules/*", "needs", "order", "loss", "lint", "daily", "argocd")
               for path in FIXTURES.glob(f"{folder}/*.yaml") if path.stem != "near-miss")
COMMANDS = ("", "plan", "lint", "split", "diff", "apply", "delete", "test", "list", "template")
TO_TYPE = re.compile(r"(?m)^[A-Z].*?: (--[a-z-]+(?: .*)?)$")


def plan_of(chart, *flags):
    result = hookfilter("plan", "--format=json", *flags, stdin=chart, code=None)
    return result.json if result.code == 0 else None


def open_findings(plan):
    return {(one["rule"], one["object"]): one["fix"] for one in plan["findings"]
            if one["severity"] != "note" and not one["repair"]}


def kinds_in(plan):
    return Counter(item["kind"] for wave in plan["waves"] for item in wave["objects"])


def follow_every_fix(chart, *flags, name=None):
    """Checks each flag that a warning offers, and returns the rules that offered one."""
    before = plan_of(chart, *flags)
    warned = open_findings(before) if before else {}
    offers = {(rule, typed) for (rule, _), fix in warned.items() for typed in TO_TYPE.findall(fix)}
    for rule, typed in offers:
        cured = {key for key, fix in warned.items()
                 if key[0] == rule and typed in TO_TYPE.findall(fix)}
        more = shlex.split(typed)
        after = plan_of(chart, *flags, *more)
        assert after, (name, flags, typed)
        assert not open_findings(after).keys() - (warned.keys() - cured), (name, flags, typed)
        lost = kinds_in(before) - kinds_in(after)
        assert not lost or f"--move '{next(iter(lost))}/" in typed and "=drop" in typed, name
        # Warnings about the input as a whole are no findings, and --strict counts those too.
        if cured == warned.keys() and plan_of(chart, *flags, "--strict", f"--ignore=.*={rule}"):
            assert plan_of(chart, *flags, *more, "--strict"), (name, flags, typed)
    return {rule for rule, _ in offers}


@pytest.mark.parametrize("target", TARGETS)
def test_every_fix_of_a_case_clears_its_warning_and_causes_no_other(target):
    followed = set()
    for path, event in itertools.product(CASES, ("install", "upgrade", "sync")):
        chart = path.read_text() + "\n" + dump([config_map("bystander")])
        followed |= follow_every_fix(chart, "-t", target, "-e", event, name=path)
    assert len(followed) > 3


def test_every_fix_of_a_real_chart_clears_its_warning_and_causes_no_other(any_chart):
    assert plan_of(any_chart.read_bytes())
    for target in TARGETS:
        follow_every_fix(any_chart.read_bytes(), "-t", target)


@pytest.mark.xfail(strict=True, reason="a chart of one Job has no object for Argo CD to compare")
def test_every_fix_of_a_chart_that_has_nothing_but_a_job():
    follow_every_fix((FIXTURES / "rules/ordinary-job/trips.yaml").read_text(), "-t", "argocd")


def test_a_task_that_needs_the_workloads_stays_behind_a_migration_that_the_user_moves():
    chart = [job("a", POST, args=["curl", "http://web"]), job("migrate", POST, args=["migrate"]),
             service("web"), deployment()]
    assert "--move 'Job/migrate=main' --move 'Job/a=post'" in hookfilter(stdin=chart).err
    for target in TARGETS:
        follow_every_fix(chart, "-t", target)


def test_the_manual_leaves_a_secret_out_without_a_warning():
    advice = re.search(r"`(--move 'Secret/NAME=drop')`", (ROOT / "docs/generated.md").read_text())
    result = hookfilter("--strict", *shlex.split(advice[1].replace("NAME", "db")),
                        FIXTURES / "daily/dropped-secret.yaml")
    assert result.labels == ["Job/migrate", "Deployment/web"]
    assert result.err.count("Secret/db") == 1


def test_a_namespace_that_comes_too_late_under_helm_is_not_made_a_hook():
    path = FIXTURES / "daily/fix-for-a-namespace.yaml"
    (message,) = messages(hookfilter("lint", "-t", "helm", path, code=1).out)
    (typed,) = re.findall(r"--move '.*'", message.text)
    assert "Create Namespace/tools yourself" in message.text and "resource-policy" in message.text
    assert hookfilter("lint", "-t", "helm", *shlex.split(typed), path).out == "no findings\n"


def test_a_task_for_upgrades_is_told_about_the_first_sync_and_a_fix_that_suits_it():
    def chart(hook):
        return [job("migrate", hook, args=["psql", "-h", "db"]), service("db", 5432),
                deployment("db")]

    report = hookfilter("lint", stdin=chart("pre-upgrade"), code=1).out
    assert "the first sync runs it too" in report and "make it a post-upgrade hook" in report
    assert hookfilter("lint", stdin=chart("post-upgrade")).out == "no findings\n"


def test_one_cause_is_one_message_with_the_number_of_objects():
    chart = [secret("db", "test"), *(deployment(f"web{n}", secret="db") for n in range(29))]
    result = hookfilter(stdin=chart)
    (message,) = messages(result.err)
    assert "(one of 29 objects)" in message.text and len(result.err.splitlines()) < 9


def test_a_warning_says_what_is_wrong_then_where_and_why_then_what_to_type():
    chart = [job("a", POST), job("app-setup", POST), deployment()]
    first, place, evidence, *fixes = messages(hookfilter(stdin=chart).err)[0].text.splitlines()
    assert re.fullmatch(r"hookfilter: warning: Job/app-setup [^.,;]{1,60} \[wait-deadlock]", first)
    assert re.fullmatch(r"  at <stdin>:\d+", place) and evidence.endswith(".")
    assert TO_TYPE.fullmatch(fixes[-1].strip())


def test_a_kind_of_repair_gets_one_line_and_its_reasons_need_verbose():
    chart = dump([job(f"task{n}", PRE, ttl=0) for n in range(5)] + [deployment()])
    *repairs, summary = hookfilter("-t", "kapp", stdin=chart).err.splitlines()
    assert [re.search(r"\[(.*)]$", line)[1] for line in repairs] == ["job-ttl"]
    assert len(repairs[0]) < 100 and summary.startswith("hookfilter: sync: 6 objects")
    assert "Repair: " in hookfilter("-v", "-t", "kapp", stdin=chart).err


@pytest.mark.parametrize("command", COMMANDS)
def test_the_short_help_fits_one_screen(command):
    lines = hookfilter(*command.split(), "-h").out.splitlines()
    options = lines[:lines.index("Examples:")]
    assert len(lines) <= 24 and max(map(len, options)) <= 80


def test_the_full_help_points_to_the_rules_and_leaves_out_what_does_nothing():
    assert "`hookfilter rules`" in hookfilter("--help").out
    assert "wait-deadlock" not in hookfilter("--help").out
    for command, idle in (("lint", "--no-waves"), ("plan", "--wave-annotation"),
                          ("diff", "--wait"), ("list", "--verbose"), ("rules", "--config")):
        assert idle not in hookfilter(command, "--help").out
