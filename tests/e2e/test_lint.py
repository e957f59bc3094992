"""lint: what is a warning, how findings are grouped and shown, and that their advice works."""

import re
import shlex
import shutil

import pytest

from objects import (CLEANED, POST, PRE, account, claim, config_map, deployment, job, make,
                     secret, service)
from support import BINARY, CHARTS, FIXTURES, dump, hookfilter, run, said, tool

MIGRATION = FIXTURES / "migration.yaml"
DEADLOCK = [deployment(init=["job/app-seed"]), job("app-seed", POST)]
KEY_FOR_INSTALL = [secret("key", "pre-install"), deployment(secret="key")]


def causes(chart, *flags):
    return hookfilter("lint", "--format=json", *flags, stdin=chart, code=None).json["causes"]


def warnings(chart, *flags):
    found = hookfilter("lint", "--format=json", *flags, stdin=chart, code=None).json["findings"]
    return [finding for finding in found if finding["severity"] != "note"]


def test_lint_gives_each_finding_its_place_consequence_and_fix():
    found = hookfilter("lint", "--format=json", MIGRATION, code=1).json["findings"]
    (ttl,) = [f for f in found if f["rule"] == "job-ttl"]
    assert (ttl["severity"], ttl["object"], ttl["source"]) == (
        "warning", "Job/shop-certs", "shop/templates/certs.yaml")
    assert MIGRATION.read_text().splitlines()[ttl["line"] - 1] == "apiVersion: batch/v1"
    assert "before its result is read" in ttl["message"] and "Remove" in ttl["fix"]

    (run,) = hookfilter("lint", "--format=sarif", MIGRATION, code=1).json["runs"]
    assert [(r["ruleId"], r["level"], r["locations"][0]["physicalLocation"]["region"]["startLine"])
            for r in run["results"]] == [(f["rule"], f["severity"], f["line"]) for f in found]
    assert {f["rule"] for f in found} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}


def test_lint_passes_with_notes_alone_and_an_event_narrows_it():
    assert "1 note" in hookfilter("lint", stdin=[job("uninstall", "pre-delete")]).out
    assert hookfilter("lint", stdin=[deployment()]).out == "no findings\n"
    assert hookfilter("lint", "-e", "install", stdin=[job("a", PRE)]).out == "no findings\n"
    chart = [secret("key", "pre-install"), deployment(secret="key")]
    assert said(hookfilter("lint", "-e", "upgrade", stdin=chart, code=1).out) == [
        ("error", "install-only")]


@pytest.mark.parametrize("flags", ["", "-e upgrade", "-t argocd", "-t kapp", "-t flux", "-t cso"])
@pytest.mark.parametrize("name", ["sound-hook", "name-has-a-hash"])
def test_a_job_that_helm_would_create_anew_is_no_fault(name, flags):
    text = (FIXTURES / "lint" / f"{name}.yaml").read_text() + dump([config_map("settings")])
    assert "immutable-job" not in hookfilter("lint", *flags.split(), stdin=text).out


def test_a_rollback_finds_what_the_install_has_left():
    text = (FIXTURES / "lint/rollback-and-claim.yaml").read_text()
    assert [finding["rule"] for finding in warnings(text)] == ["durable-hook"]


@pytest.mark.parametrize("mild, grave, rule", [
    ([job("a", PRE, ttl=600)], [job("a", PRE, ttl=0)], "job-ttl"),
    ([config_map("c", PRE), deployment(config="c")], [claim("c", PRE), deployment(claim="c")],
     "durable-hook")])
def test_a_fault_that_is_unlikely_to_do_harm_is_a_note(mild, grave, rule):
    assert ("note", rule) in said(hookfilter("lint", stdin=mild).out)
    assert ("warning", rule) in said(hookfilter("lint", "-e", "sync", stdin=mild, code=1).out)
    assert ("warning", rule) in said(hookfilter("lint", stdin=grave, code=1).out)


@pytest.mark.parametrize("flags", ["", "-e sync"])
@pytest.mark.parametrize("safe, unsafe", [
    ([job("api-check", "post-install")], [job("add-admin", "post-install")]),
    ([job("a", "post-install", args=["label"]), job("b", "post-upgrade", args=["label"])],
     [job("a", "post-install", args=["label"]), job("b", "post-upgrade", args=["other"])])])
def test_an_install_only_task_that_looks_safe_to_repeat_is_a_note(safe, unsafe, flags):
    assert ("note", "install-only") in said(hookfilter("lint", *flags.split(), stdin=safe).out)
    assert ("warning", "install-only") in said(
        hookfilter("lint", *flags.split(), stdin=unsafe, code=1).out)


@pytest.mark.parametrize("flags", ["", "-t argocd", "-t kapp", "-t flux", "-e sync"])
def test_a_hash_in_the_name_of_an_ordinary_job_is_no_fault_but_a_date_is(flags):
    assert warnings([job("seed-5f3a9c1e")], *flags.split()) == []
    assert [one["rule"] for one in warnings([job("seed-20241010")], *flags.split())] == [
        "ordinary-job"]


def test_an_old_argo_cd_is_mentioned_only_on_request():
    chart = [account("a", PRE, weight=-1, policy=CLEANED), job("b", PRE, account="a"), deployment()]
    for flags in ([], ["-t", "argocd"]):
        assert "early-delete" not in hookfilter("lint", *flags, stdin=chart).out
        assert ("warning", "early-delete") in said(hookfilter(
            "lint", *flags, "--argocd-version=1.7", stdin=chart, code=1).out)


def test_one_cause_is_one_finding_in_every_format():
    chart = [job("a", PRE, ttl=0), job("b", PRE, ttl=0), account("db"), service("db", 5432),
             deployment("db", account="db", image="postgres"),
             job("backup", "pre-upgrade", env={"DB_HOST": "db"})]
    assert [(one["rule"], one["repaired"], one["objects"]) for one in causes(chart)] == [
        ("sync-phase", False, ["Job/backup"]),
        ("job-ttl", True, ["Job/a", "Job/b"])]
    assert [(one["cause"], one["rule"]) for one in warnings(chart)] == [
        (0, "sync-phase"), (0, "late-service"), (1, "job-ttl"), (1, "job-ttl")]
    text = hookfilter("lint", stdin=chart, code=1).out
    assert said(text) == [("warning", "sync-phase"), ("warning", "job-ttl")]
    assert "The same goes for Job/b." in text and "2 warnings (hookfilter repairs 1)" in text
    results = hookfilter("lint", "--format=sarif", stdin=chart, code=1).json["runs"][0]["results"]
    assert [len(result["relatedLocations"]) for result in results] == [1, 1]


@pytest.mark.parametrize("command, worst_first", [
    ("lint", [r"\x1b\[31merror", r"\x1b\[33mwarning\S*: Job/odd", "wait-deadlock"]),
    ("plan", [r"\x1b\[31merrors", r"\x1b\[33mwarnings", r"\x1b\[32mrepairs"])])
def test_the_worst_comes_first_and_in_colour_on_a_terminal(tmp_path, command, worst_first):
    chart = [*DEADLOCK, job("odd", PRE, weight="x"), secret("key", "pre-install"),
             deployment("api", secret="key")]
    (tmp_path / "in.yaml").write_text(dump(chart))

    def screen(*flags, **variables):
        line = shlex.join([str(BINARY), command, "-e", "upgrade", "in.yaml", *flags])
        return run("script", "-qec", line, "/dev/null", cwd=tmp_path, code=None,
                   env={"TERM": "xterm", **variables}).out

    assert re.search(".*".join(worst_first), screen(), re.S)
    assert "\x1b" not in screen(NO_COLOR="1") + screen("-o", "out") + (tmp_path / "out").read_text()


@pytest.mark.parametrize("chart_, codes", [
    ([job("a", PRE)], [0, 0, 0]), (DEADLOCK, [0, 0, 1]),
    ([job("a", PRE, weight="x")], [0, 1, 1]), (KEY_FOR_INSTALL, [1, 1, 1])])
def test_fail_on_chooses_what_fails(chart_, codes):
    def code(*flags):
        return hookfilter("lint", "-e", "upgrade", *flags, stdin=chart_, code=None).code

    assert [code("--fail-on", level) for level in ("error", "unrepaired", "warning")] == codes
    assert code() == codes[-1]


def test_sarif_describes_each_rule_and_points_at_the_files_of_the_repository(tmp_path):
    run("git", "init", "-q", tmp_path)
    directory = shutil.copytree(CHARTS / "waits-for-migration", tmp_path / "charts" / "my app")
    render = run(tool("helm3"), "template", directory).out
    render += dump([job("a", PRE, ttl=0)]).replace("\n", "\n# Source: a/charts/packed/a.yaml\n", 1)
    (report,) = hookfilter("lint", "--format=sarif", "--chart-dir=my app", stdin=render, code=1,
                           cwd=directory.parent).json["runs"]
    for rule in report["tool"]["driver"]["rules"]:
        assert 0 < len(rule["fullDescription"]["text"]) <= 1000 and rule["help"]["text"]
    paths = {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
             for result in report["results"]}
    assert {path.rsplit("/", 1)[0] for path in paths} == {"charts/my%20app",
                                                          "charts/my%20app/templates"}
    assert all((tmp_path / path.replace("%20", " ")).is_file() for path in paths)
    assert "has no Chart.yaml" in hookfilter("lint", "--format=sarif", "--chart-dir", tmp_path,
                                             stdin=render, code=2).err


@pytest.mark.parametrize("rule, faulty, mended", [
    ("wait-deadlock", DEADLOCK,
     [deployment(init=["job/app-seed-5f3a9c1e"]), job("app-seed-5f3a9c1e")]),
    ("sync-phase", [deployment(), job("a", "post-install,pre-upgrade")],
     [deployment(), job("a", POST)]),
    ("late-dependency", [account("a"), job("b", PRE, account="a")],
     [account("a"), account("copy", PRE, weight=-1), job("b", PRE, account="copy")]),
    ("missing-dependency", [account("a"), job("b", "post-delete", account="a")],
     [account("a"), account("copy", "post-delete", weight=-1),
      job("b", "post-delete", account="copy")]),
    ("install-only", [job("a", "pre-install")], [job("a", PRE)]),
    ("durable-hook", [claim("c", PRE), deployment(claim="c")],
     [claim("c", notes={"helm.sh/resource-policy": "keep"}), deployment(claim="c")]),
    ("job-ttl", [job("a", PRE, ttl=0)], [job("a", PRE, policy="hook-succeeded")]),
    ("immutable-job", [job("a", PRE, policy="hook-failed")],
     [job("a", PRE, policy="hook-failed,before-hook-creation")]),
    ("ordinary-job", [job("seed")], [job("seed-5f3a9c1e")]),
    ("generate-name", [make("v1", "ConfigMap", "a-")], [make("v1", "ConfigMap", "a")])])
def test_a_chart_that_is_mended_as_the_fix_says_passes(rule, faulty, mended):
    assert rule in {finding["rule"] for finding in warnings(faulty)}
    assert warnings(mended) == []
