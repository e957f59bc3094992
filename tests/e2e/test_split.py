"""The layouts, and the writing of a directory."""

import os
import re
import shutil
import stat
import subprocess

import pytest

from control_plane import wait_until
from objects import (POST, PRE, account, claim, config_map, crd, deployment, job, make, namespace,
                     secret)
from oracle import bare
from support import (BINARY, HEEDING_SIGNALS, annotations, dump, files_in, hookfilter,
                     label, load, run, tool)

FLUX = "kustomize.toolkit.fluxcd.io/"
BOTH = f"{PRE},{POST}"
CHART = [namespace("app"), account("a", BOTH, weight=-5), job("certs", PRE, account="a", ttl=0),
         secret("key", "pre-install", weight=-5), claim("data", "pre-install"),
         deployment(secret="key", claim="data"), job("notify", POST, account="a"),
         job("uninstall", "pre-delete"), job("probe", "test"), job("typo", "pre-instal")]


def split(directory, *flags, chart=CHART, **options):
    return hookfilter("split", "-o", directory, *flags, stdin=chart, **options)


def labels_in(path):
    paths = sorted(path.rglob("*-*.yaml")) if path.is_dir() else [path]
    return [label(item) for file in paths for item in load(file.read_text())]


def test_bundles_are_numbered_and_the_rest_is_out_of_a_scans_reach(tmp_path):
    result = split(tmp_path)
    assert {path: labels_in(tmp_path / path) for path in files_in(tmp_path) if path[0] != "."} == {
        "00-setup.yaml": ["Namespace/app"],
        "10-pre-install.yaml": ["ServiceAccount/a", "Secret/key", "Job/certs"],
        "20-main.yaml": ["PersistentVolumeClaim/data", "Deployment/web"],
        "30-post-install.yaml": ["ServiceAccount/a", "Job/notify"],
        "hooks/pre-upgrade.hook": ["ServiceAccount/a", "Job/certs"],
        "hooks/post-upgrade.hook": ["ServiceAccount/a", "Job/notify"],
        "hooks/pre-delete.hook": ["Job/uninstall"], "hooks/test.hook": ["Job/probe"],
        "hooks/unused.hook": ["Job/typo"]}
    assert "  hooks/\n    post-upgrade.hook\n" in result.out
    assert hookfilter(tmp_path).labels == hookfilter(stdin=CHART).labels
    scanned = run(tool("kubectl"), "label", "--local", "-R", "-f", tmp_path, "-o", "name", "a=b")
    assert "certs" in scanned.out and "uninstall" not in scanned.out


def test_file_names_are_safe_distinct_and_stable(tmp_path):
    names = ["system:auth-delegator", "../x", "x" * 253, "x" * 252, "Twin", "twin", "con", "é"]
    split(tmp_path, "--per-object", chart=[config_map(name) for name in names])
    before = {path for path in files_in(tmp_path) if "configmap" in path}
    assert len(before) == len(names)
    assert all(re.fullmatch(r"20-main/[a-z0-9-]{1,90}\.yaml", path) for path in before)
    split(tmp_path, "--per-object", chart=[config_map(name) for name in ["a", *names[1:5]]])
    assert len(before & set(files_in(tmp_path))) == 4


def test_a_second_run_replaces_only_its_own_files(tmp_path):
    split(tmp_path, "--per-object")
    (tmp_path / "hooks/mine.txt").write_text("mine")
    before = files_in(tmp_path)
    dry = split(tmp_path, "--dry-run", chart=[config_map("a")]).out
    assert f"would create {tmp_path}/20-main.yaml" in dry and "would remove" in dry
    assert files_in(tmp_path) == before
    split(tmp_path, chart=[config_map("a")])
    assert sorted(p.name for p in tmp_path.rglob("*")) == [".hookfilter", "20-main.yaml", "hooks",
                                                           "mine.txt"]
    (tmp_path / "00-setup.yaml").write_text("mine")
    before = files_in(tmp_path)
    assert "00-setup.yaml exists" in split(tmp_path, code=2).err
    assert files_in(tmp_path) == before


def test_no_link_and_no_listed_path_leads_out(tmp_path):
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    split(inside)
    (inside / "hooks").rename(outside)
    (inside / "hooks").symlink_to(outside)
    with open(inside / ".hookfilter", "a") as ledger:
        ledger.write(f"../outside/test.hook\n{outside}/pre-delete.hook\n")
    before = files_in(outside)
    assert "in the way" in split(inside, code=2).err
    split(inside, chart=[config_map("a")])
    (inside / "20-main.yaml").unlink()
    (inside / "20-main.yaml").symlink_to(outside / "test.hook")
    split(inside, chart=[config_map("a")], code=2)
    assert files_in(outside) == before


def test_a_full_disk_leaves_the_old_contents(tmp_path):
    split(tmp_path)
    before = sorted(tmp_path.rglob("*")), files_in(tmp_path)
    run("bash", "-c", 'ulimit -f 8; exec "$0" split --per-object -o "$1"', BINARY, tmp_path,
        stdin=[account("a"), config_map("big", value="x" * 100_000)], code=2)
    assert (sorted(tmp_path.rglob("*")), files_in(tmp_path)) == before


@pytest.mark.parametrize("call", ["writev", "renameat", "unlinkat"])
def test_the_run_after_a_kill_recovers(tmp_path, call):
    final = [config_map("final")]
    split(tmp_path / "clean", chart=final)
    for when in (1, 2, 4):
        directory = tmp_path / str(when)
        split(directory)
        run("strace", "-o", "/dev/null", f"--inject={call}:signal=KILL:when={when}", BINARY,
            "split", "-q", "--per-object", "-o", directory, stdin=CHART[:7], code=-9)
        split(directory, chart=final)
        assert files_in(directory) == files_in(tmp_path / "clean")


def test_an_interrupted_run_leaves_no_staged_secret(tmp_path):
    run(*HEEDING_SIGNALS, "strace", "-o", "/dev/null", "--inject=syncfs,fsync:signal=INT", BINARY,
        "split", "-o", tmp_path, stdin=CHART, code=-2)
    assert not (tmp_path / ".hookfilter-staging").exists()


@pytest.mark.parametrize("call", ["mkdir", "fsync"])
def test_runs_that_meet_in_a_new_directory_keep_each_others_add_ons(tmp_path, call):
    """The first run is stopped before it creates the directory, or while it holds it."""
    def flags(name, directory):
        return ["split", "--layout=cso", "--name", name, "-o", tmp_path / directory, chart]
    chart, trace = tmp_path / "chart.yaml", tmp_path / "trace"
    chart.write_text(dump([config_map("a")]))
    trace.touch()
    # LeakSanitizer does not work under strace.
    with subprocess.Popen(["strace", "-o", trace, f"--inject={call}:delay_enter=2s:when=1", BINARY,
                           *flags("first", "raced")],
                          env={**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}) as first:
        wait_until(lambda: f"{call}(" in trace.read_text())
        hookfilter(*flags("second", "raced"))
    assert first.returncode == 0
    for names in ("first second", "second first"):
        for name in names.split():
            hookfilter(*flags(name, names))
    assert files_in(tmp_path / "raced") in (files_in(tmp_path / "first second"),
                                            files_in(tmp_path / "second first"))


@pytest.mark.parametrize("layout", ["bundles", "flux", "cso", "chart"])
def test_secrets_are_private_and_a_changed_one_stops_the_run(tmp_path, layout):
    def chart(value):
        return [secret("db", value=value), job("a", PRE)]
    for _ in range(2):
        split(tmp_path, "--layout", layout, chart=chart("{{hunter2-one"))
    for path, content in files_in(tmp_path).items():
        mode = stat.S_IMODE((tmp_path / path).stat().st_mode)
        assert (mode == 0o600) == (b"hunter2" in content)
    result = split(tmp_path, "--layout", layout, chart=chart("{{hunter2-two"), code=1)
    assert "would change Secret/db (password)" in result.err
    assert "hunter2" not in result.err + result.out


def flux_chain(directory):
    chain = load((directory / "flux-kustomizations.yaml").read_text())
    return {item["metadata"]["name"]: item["spec"] for item in chain}


def test_flux_gets_a_chain_whose_owners_a_new_hook_does_not_change(tmp_path):
    flags = ["--layout=flux", "--name=on", "--source=OCIRepository/apps", "--path=a/b/",
             "-n", "app"]
    split(tmp_path, *flags)
    chain = flux_chain(tmp_path)
    names = ["setup", "pre-hooks-of-weight-minus5", "pre-certs", "main", "post-notify", "done"]
    assert list(chain) == [f"on-{name}" for name in names]
    assert [spec["path"] for spec in chain.values()] == [f"./a/b/{name}" for name in names]
    assert [spec.get("dependsOn") for spec in chain.values()] == [
        None, *([{"name": name}] for name in list(chain)[:-1])]
    assert [n for n in chain if chain[n].get("force")] == ["on-pre-certs", "on-post-notify"]
    assert chain["on-main"]["sourceRef"] == {"kind": "OCIRepository", "name": "apps"}
    assert all(spec["wait"] and "targetNamespace" not in spec for spec in chain.values())

    marks = {label(item): annotations(item) for path in tmp_path.glob("*/*-*.yaml")
             for item in load(path.read_text())}
    assert {name for name in marks if marks[name].get(FLUX + "prune") == "disabled"} == {
        "Namespace/app", "Secret/key", "PersistentVolumeClaim/data"}
    assert marks["Secret/key"][FLUX + "ssa"] == "IfNotPresent"

    before = set(files_in(tmp_path))
    split(tmp_path, *flags, chart=[*CHART, job("first", PRE, weight=-9), job("a", POST)])
    assert before < {path.replace("_2/", "/") for path in files_in(tmp_path)}


def test_flux_forces_only_the_task_beside_lasting_objects_and_keeps_namespaces(tmp_path):
    split(tmp_path, "--layout=flux", "-n", "app", "--move=Job/db-init=main",
          chart=[job("db-init", POST), claim("data"), config_map("there", ns="other")])
    spec, _ = flux_chain(tmp_path).values()
    assert "force" not in spec and "targetNamespace" not in spec
    built = run(tool("kustomize"), "build", tmp_path / "main")
    assert annotations(built.find("Job/"))[FLUX + "force"] == "enabled"
    assert [item["metadata"]["namespace"] for item in built.objects] == ["other", "app", "app"]


def stages_in(directory):
    return load((directory / "clusteraddon.yaml").read_text())[0]["addonStages"]


def test_cso_runs_and_awaits_each_task_and_deletes_nothing(tmp_path):
    result = split(tmp_path, "--layout=cso", "--name=cni", chart=[*CHART, crd("Ant")])
    assert "never runs a delete stage" in result.err
    stages = stages_in(tmp_path)
    assert list(stages) == ["AfterControlPlaneInitialized", "BeforeClusterUpgrade"]
    for steps in stages.values():
        assert len({(step["name"], step["action"]) for step in steps}) == len(steps)
        applied = []
        for step in steps:
            assert (tmp_path / step["name"] / "Chart.yaml").exists() and step["action"] == "apply"
            held = labels_in(tmp_path / step["name"])
            applied += [re.sub(r"-[0-9a-f]{8}$", "", name) for name in held]
            if held and held[0].startswith("Job/"):
                wait = step["waitForPostCondition"]
                assert held == [f"Job/{wait['objects'][0]['name']}"]
                assert "c.type == 'Complete'" in wait["conditions"]
        order = ["Namespace/app", "Job/certs", "Deployment/web", "Job/notify"]
        assert [name for name in applied if name in order] == order
        assert {"Secret/key", "PersistentVolumeClaim/data"} <= set(applied)
    assert not any(b"ttlSeconds" in content for content in files_in(tmp_path).values())


def test_cso_has_the_same_steps_for_every_version_or_refuses_it(tmp_path):
    def steps(chart):
        split(tmp_path, "--layout=cso", "--slots=1", chart=chart)
        return [(s["name"], s["action"]) for stage in stages_in(tmp_path).values() for s in stage]
    assert steps(CHART) == steps([config_map("a")])
    result = split(tmp_path, "--layout=cso", "--slots=1", chart=[*CHART, job("b", PRE)], code=2)
    assert "--slots 2" in result.err


def test_cso_keeps_the_steps_and_charts_of_other_add_ons(tmp_path):
    theirs = {"name": "cni-extra", "action": "apply", "note": "on"}
    (tmp_path / "clusteraddon.yaml").write_text(
        dump([{"addonStages": {"BeforeClusterUpgrade": [theirs], "Other": []}}]))
    for name in ("cni", "csi"):
        split(tmp_path, "--layout=cso", "--name", name)
    before = files_in(tmp_path)
    split(tmp_path, "--layout=cso", "--name=cni")
    assert files_in(tmp_path) == before and "csi-main/Chart.yaml" in before
    upgrade = stages_in(tmp_path)["BeforeClusterUpgrade"]
    assert upgrade[0] == theirs and upgrade[-1]["name"].startswith("csi-")
    split(tmp_path)
    assert "Other" in stages_in(tmp_path) and not (tmp_path / "csi-main").exists()


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_static_chart_renders_any_text_and_keeps_crds_where_they_were(tmp_path, helm):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\n"
    text = (
        "# Source: app/charts/sub/crds/a.yaml\n" + dump([crd("Ant"), crd("Bee")])
        + "---\n# Source: app/templates/crds/c.yaml\n" + dump([crd("Cow")])[4:]
        + dump([config_map("text", value='{{ $labels }} {{{ "{{" }} <no value>')])
        + "---\n" + head % "kept" + "data:\n  a: |+\n    blank end  \n\n"
        + "---\n" + head % "dashes" + 'data:\n  a: "x\n---y"\n'
        + "---\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: indented}\n")
    split(tmp_path, "--layout=chart", chart=text)
    assert labels_in(tmp_path / "crds") == [label(crd("Ant")), label(crd("Bee"))]
    rendered = run(tool(helm), "template", "--include-crds", tmp_path).objects
    assert sorted(map(bare, rendered), key=label) == sorted(load(text), key=label)


def test_an_object_that_is_too_large_for_a_chart_is_refused(tmp_path):
    shutil.rmtree(tmp_path)
    huge = make("v1", "ConfigMap", "huge", data={"a": "x" * (5 << 20)})
    assert "5 MiB" in split(tmp_path, "--layout=chart", chart=[huge], code=2).err
    assert not tmp_path.exists()
