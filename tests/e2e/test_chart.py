"""--chart: Helm's render as the input, offline and against the real control plane."""

import functools
import http.server
import shutil
import threading

import pytest

from objects import crd
from shop import standings, with_role
from support import BINARY, CHARTS, dump, hookfilter, run, tool, wrap_kubectl

CHART = CHARTS / "observant"


@pytest.fixture(params=["helm3", "helm4"])
def helm(request, monkeypatch, own_environment):
    monkeypatch.setenv("HELM_BIN", str(tool(request.param)))
    return tool(request.param)


def apply(ns, *flags, chart=CHART, command="apply", **options):
    return hookfilter(command, "--release=app", "-n", ns, "--chart", chart, *flags, **options)


def seen(cluster, ns):
    return cluster.get(ns, "cm/seen")["data"]


def test_a_chart_sees_what_it_would_under_helm(cluster, helm):
    def by_helm(ns, setting):
        run(helm, "upgrade", "--install", "app", CHART, "-n", ns, f"--set=setting={setting}")
    theirs, ours, taken = (cluster.namespace() for _ in range(3))
    for setting in ("one", "two", "three"):
        by_helm(theirs, setting)
        apply(ours, f"--set=setting={setting}")
        if setting == "one":
            by_helm(taken, setting)
        else:
            apply(taken, f"--set=setting={setting}", "--take-ownership")
        assert seen(cluster, ours) == seen(cluster, theirs) == seen(cluster, taken)
        assert cluster.contents(ours) == cluster.contents(theirs) == cluster.contents(taken)
    assert seen(cluster, ours)["history"] == "+one+two+three"
    assert cluster.audit(ours) == cluster.audit(theirs)
    assert "+one+two+three+default" in apply(ours, command="diff", code=1).out
    assert apply(ours, command="test").out == "PASS Job/check\n"


def test_a_chart_sees_the_kinds_of_its_own_crds_at_the_first_install(cluster, helm, tmp_path):
    ns = cluster.namespace()
    kind = f"{ns.capitalize()}Gadget"
    chart = shutil.copytree(CHART, tmp_path / "chart")
    (chart / "crds").mkdir()
    (chart / "crds/kind.yaml").write_text(dump([crd(kind)]))
    resource = f"---\napiVersion: example.com/v1\nkind: {kind}\nmetadata: {{name: NAME}}\n"
    (chart / "templates/resources.yaml").write_text(
        resource.replace("NAME", "always")
        + f'{{{{ if .Capabilities.APIVersions.Has "example.com/v1/{kind}" }}}}\n'
        + resource.replace("NAME", "guarded") + "{{ end }}")
    with cluster.unwritten():
        assert f"create {kind}/always" in apply(ns, chart=chart, command="diff", code=1).out
    apply(ns, chart=chart)
    assert [one["metadata"]["name"] for one in cluster.get(ns, kind)] == ["always", "guarded"]
    assert seen(cluster, ns)["history"] == "+default"


def test_an_unfinished_install_is_rendered_as_an_install(cluster, helm, tmp_path):
    chart = shutil.copytree(CHART, tmp_path / "chart")
    tasks = chart / "templates/tasks.yaml"
    tasks.write_text(tasks.read_text().replace("pre-upgrade", "post-install"))
    ns = cluster.namespace()
    said = apply(ns, "--set=image=example.com/fail", chart=chart, code=1).err
    assert "to resume, run the same command again" in said and "example.com/fail" not in said
    apply(ns, chart=chart)
    assert (seen(cluster, ns)["event"], standings(ns)) == ("install", {"app": "install finished"})


def test_helm_gets_our_context_and_a_role_is_enough(cluster, helm, tmp_path):
    ns = cluster.namespace()
    rule = {"apiGroups": ["", "batch"], "resources": ["secrets", "configmaps", "jobs"]}
    config = with_role(cluster, ns, [{**rule, "verbs": ["*"]}])["KUBECONFIG"]
    astray = tmp_path / "kubeconfig"
    astray.write_text(config.read_text().replace("current-context: test", "current-context: none"))
    for _ in range(2):
        apply(ns, "--kubeconfig", astray, "--context=other",
              env={**wrap_kubectl(tmp_path, ""), "KUBECONFIG": tmp_path / "absent"})
    assert seen(cluster, ns)["history"] == "+default+default"
    assert len((tmp_path / "calls").read_text().splitlines()) == 2


def test_the_record_names_the_chart_and_another_one_stops_the_run(cluster, helm, tmp_path):
    ns = cluster.namespace()
    run(helm, "package", CHART, "-d", tmp_path)
    apply(ns, chart=tmp_path / "observant-1.2.3.tgz")
    assert hookfilter("list", "-n", ns).out.split()[-1] == "observant-1.2.3"
    other = shutil.copytree(CHART, tmp_path / "other")
    (other / "Chart.yaml").write_text("{apiVersion: v2, name: other, version: 2.0.0}")
    with cluster.unwritten():
        assert "of the chart observant, and this is other" in apply(ns, chart=other, code=1).err
    apply(ns, "--trust-render", chart=other)
    (listed,) = hookfilter("list", "-n", ns, "--format=json").json["releases"]
    assert (listed["chart"], listed["chartVersion"]) == ("other", "2.0.0")


def test_a_chart_comes_from_a_repository_by_its_version(cluster, helm, tmp_path):
    for version in ("1.0.0", "2.0.0"):
        run(helm, "package", CHART, "-d", tmp_path, "--version", version)
    run(helm, "repo", "index", tmp_path)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        ns = cluster.namespace()
        apply(ns, "--chart-version=1.0.0", "--helm-arg=--repo", "--helm-arg",
              f"http://127.0.0.1:{server.server_port}", chart="observant")
        server.shutdown()
    assert hookfilter("list", "-n", ns).out.split()[-1] == "observant-1.0.0"


@pytest.mark.parametrize("flags", [
    ["--set", "failure=hunter2-one"], ["--set", r"setting=x,failure=hunter2\,one"],
    ["--set", "setting=x,hunter2"], ["--helm-arg=--set-string", "--helm-arg=failure=hunter2"],
    ["--helm-arg", '--set-json=failure={"a": ["hunter2"]}']])
def test_a_failed_helm_stops_the_run_and_shows_no_value(cluster, helm, tmp_path, flags):
    with cluster.unwritten():
        said = apply(cluster.namespace(), *flags, "--log-file", tmp_path / "log", code=2).err
    for text in (said, (tmp_path / "log").read_text()):
        assert "Error: " in text and "[secret]" in text and "hunter2" not in text


def test_a_killed_helm_stops_the_run(cluster, tmp_path):
    script = tmp_path / "helm"
    script.write_text(f'#!/bin/sh\n{tool("helm4")} "$@"\n[ "$1" != template ] || kill -9 $$\n')
    script.chmod(0o755)
    with cluster.unwritten():
        assert "137" in apply(cluster.namespace(), env={"HELM_BIN": script}, code=2).err


@pytest.mark.parametrize("words", [[], ["plan"], ["lint"], ["split", "-o", "out"]])
def test_an_offline_command_takes_a_chart_and_reaches_no_cluster(relay, helm, tmp_path, words):
    render = run(helm, "template", "app", CHART, "-n", "shop").out
    piped = hookfilter(*words, "-n", "shop", stdin=render, cwd=tmp_path).out
    shutil.rmtree(tmp_path / "out", ignore_errors=True)
    assert hookfilter(*words, CHART, "--release=app", "-n", "shop", env=relay.env,
                      cwd=tmp_path).out == piped
    assert relay.calls == []


def test_values_come_from_the_config_file_from_pipes_and_from_flags(helm, tmp_path):
    def setting(*words, **options):
        result = run(*words, **options)
        return result.find("ConfigMap/seen")["data"]["setting"]
    config = tmp_path / "config.yaml"
    config.write_text(dump([{"chart": str(CHART), "release": "app", "set": ["setting=config"]}]))
    assert setting(BINARY, "--config", config) == "config"
    assert setting(BINARY, "--config", config, "--set", "setting=flag") == "flag"
    assert setting(BINARY, CHART, "-f", "-", stdin="setting: piped") == "piped"
    assert setting("bash", "-c", '"$0" "$1" -f <(echo "setting: fd")', BINARY, CHART) == "fd"
    render = run(helm, "template", "app", CHART).out
    for words in (["-"], ["--target=helm"]):
        assert setting(BINARY, "--config", config, *words, stdin=render) == "default"


@pytest.mark.parametrize("words, says", [
    (["apply", "-f", "objects.yaml"], "--values needs --chart"),
    (["apply", "--chart", CHART], "--release NAME"),
    (["--chart", CHART, "more.yaml"], "the whole input"),
    ([CHART, "--helm-arg=--dry-run=server"], "which cluster"),
    ([CHART, "--helm-arg=-nother"], "own -n")])
def test_a_command_line_that_cannot_be_meant_is_refused(words, says):
    assert says in hookfilter(*words, code=2).err
