"""Runs under the set-ups that people's kubectl has, and on a server that falters."""

import base64
import json
import subprocess
from pathlib import Path

import pytest

from control_plane import wait_until
from objects import PRE, config_map, crd, job, make, secret
from support import BINARY, dump, hookfilter, on_a_terminal, run, tool, wrap_kubectl

FAILS = "example.com/fail"


def with_plugin(cluster, tmp_path, script, mode):
    """A kubeconfig whose credential plugin runs `script`, and then gives the client's token."""
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
              "status": {"token": cluster.tokens["client"]}}
    path = tmp_path / "plugin"
    path.write_text(f"#!/bin/sh\n{script}\necho '{json.dumps(answer)}'\n")
    path.chmod(0o755)
    return cluster.write_kubeconfig("plugin", {"exec": {
        "apiVersion": answer["apiVersion"], "command": str(path), "interactiveMode": mode}})


@pytest.mark.parametrize("command, option, value", [
    ("delete", "interactive", "true"), ("apply", "dry-run", "server"),
    ("get", "show-labels", "true")])
def test_a_kuberc_changes_nothing(cluster, tmp_path, command, option, value):
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube/kuberc").write_text(dump([{
        "apiVersion": "kubectl.config.k8s.io/v1beta1", "kind": "Preference",
        "defaults": [{"command": command, "options": [{"name": option, "default": value}]}]}]))
    ns = cluster.namespace()
    for words, left in ((["apply"], {"ConfigMap/a"}), (["delete", "--yes"], set())):
        hookfilter(*words, "-n", ns, "--timeout=10s", stdin=[config_map("a")],
                   env={"HOME": tmp_path})
        assert cluster.contents(ns) == left


def test_a_credential_plugin_may_say_what_it_likes(cluster, tmp_path):
    config = with_plugin(cluster, tmp_path, "echo 'Using the cached token' >&2", "Never")
    ns = cluster.namespace()
    kind = ns.capitalize() + "Thing"
    hookfilter("apply", "-n", ns, "--kubeconfig", config,
               stdin=[crd(kind), make("example.com/v1", kind, "a")])
    assert cluster.get(ns, f"{kind}/a")["kind"] == kind


def test_a_kuberc_can_still_forbid_a_credential_plugin(cluster, tmp_path):
    ns = cluster.namespace()
    # This kubectl is older than the kuberc's list of allowed plugins.
    forbids = wrap_kubectl(tmp_path, '[ "$KUBERC" = off ] || { echo "not allowed" >&2; exit 1; }')
    config = with_plugin(cluster, tmp_path, "", "Never")
    result = hookfilter("apply", "-n", ns, "--kubeconfig", config, stdin=[config_map("a")],
                        env=forbids, code=1)
    assert "not allowed" in result.err and cluster.audit(ns) == []


@pytest.mark.parametrize("mode", ["IfAvailable", "Always"])
def test_a_credential_plugin_can_ask_on_the_terminal_at_any_call(cluster, tmp_path, mode):
    asks = 'printf "Code: " >&2; sleep 0.5; read -r code && [ "$code" = 42 ] || exit 1'
    config = with_plugin(cluster, tmp_path, asks, mode)
    ns = cluster.namespace()
    (tmp_path / "chart.yaml").write_text(dump([config_map("a")]))
    code, screen = on_a_terminal("apply", "-n", ns, "--kubeconfig", config, tmp_path / "chart.yaml",
                                 typed=b"42\n" * 20)
    assert code == 0 and "Code: " in screen
    assert cluster.contents(ns) == {"ConfigMap/a"}


@pytest.mark.parametrize("trouble", [
    '{ echo "connection refused" >&2; exit 1; }', "export KUBECONFIG={nobody}",
    """{ [ "$2" = --raw=/apis ] && echo '{"groups": []}'; exit; }"""],
    ids=["outage", "forbidden", "no-kinds-yet"])
def test_a_wait_outlasts_a_restart_of_the_server(cluster, tmp_path, trouble):
    trouble = trouble.replace("{nobody}", str(cluster.write_kubeconfig("nobody")))
    restarts = wrap_kubectl(tmp_path, f'[ "$n" -lt 4 ] || [ "$n" -gt 12 ] || {trouble}')
    result = hookfilter("apply", "-n", cluster.namespace(), stdin=[job("seed", PRE)], env=restarts)
    assert "install finished" in result.err
    assert len((tmp_path / "calls").read_text().splitlines()) > 12


def test_a_refusal_that_lasts_ends_the_wait_with_its_cause(cluster, tmp_path):
    nobody = cluster.write_kubeconfig("nobody")
    demoted = wrap_kubectl(tmp_path, f'[ "$n" -lt 4 ] || export KUBECONFIG={nobody}')
    result = hookfilter("apply", "-n", cluster.namespace(), stdin=[job("seed", PRE)], code=1,
                        env=demoted)
    assert "Forbidden" in result.err and "timed out" not in result.err


@pytest.mark.parametrize("pause_after, says", [
    ("context test", "error: kubectl"),
    ("wait for Job/seed", "timed out after 3s waiting for Job/seed")], ids=["start", "wait"])
def test_the_timeout_ends_a_call_to_a_paused_server(cluster, tmp_path, pause_after, says):
    """Our limit has to end the call. Left alone, kubectl ends it much later, in its own words."""
    (tmp_path / "chart.yaml").write_text(dump([job("seed", PRE, image="example.com/hang")]))
    command = [BINARY, "apply", "-n", cluster.namespace(), "--timeout=3s", tmp_path / "chart.yaml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while pause_after not in process.stderr.readline():
            assert process.poll() is None
        cluster.pause()
        try:
            said = process.stderr.read()
        finally:
            cluster.resume()
    assert process.returncode == 1 and says in said and "did not answer in time" in said


@pytest.mark.parametrize("body, leak", [
    ('stringData: {config.json: {"password": "hunter2hunter2"}}', "hunter2"),
    ("stringData: {a: [hunter2, 'x\"y']}", "hunter2"),
    ("stringData: {a: {hunter2}}", "hunter2"),
    ("stringData: {a: 918273645546372819918273}", "1827364"),
    ("stringData: {a: 0xbeef, b: 917}", "48879"),
    ("data: {a: 917}", ":917"),
    ("stringData: hunter2", "hunter2"),
    ("stringData: |\n  a\n  hunter2", "hunter2"),
    ("data: [hunter2]", "hunter2"),
    ("stringData: {password:hunter2}", "hunter2"),
    ("stringData: {a: !!int hunter2}", "hunter2"),
])
def test_a_malformed_secret_is_refused_without_its_value(cluster, tmp_path, body, leak):
    text = f"apiVersion: v1\nkind: Secret\nmetadata: {{name: db}}\n{body}\n"
    log = tmp_path / "log"
    result = hookfilter("apply", "-n", cluster.namespace(), "--log-file", log, stdin=text, code=1)
    for said in (result.err, log.read_text()):
        assert "[secret]" in said and leak not in said


def printing(tmp_path, text):
    """An environment in which a task's log is `text`. The stand-in node has no logs to give."""
    (tmp_path / "printed").write_text(text)
    return wrap_kubectl(tmp_path, f'[ "$1" != logs ] || exec cat {tmp_path}/printed')


def test_a_log_loses_each_line_of_a_value_however_it_is_escaped(cluster, tmp_path):
    value = 'first hunter2\n  <"second"\\hunter2é>\n'
    forms = [value.splitlines()[0], value.splitlines()[1].strip(), json.dumps(value),
             json.dumps(json.dumps(value)), base64.b64encode(value.encode()).decode()]
    result = hookfilter("apply", "-n", cluster.namespace(), code=1,
                        env=printing(tmp_path, "".join(f"saw {form}\n" for form in forms)),
                        stdin=[secret("db", value=value), job("seed", PRE, image=FAILS)])
    assert result.err.count("saw ") == 5 == result.err.count("[secret]")
    assert "hunter2" not in result.err


def test_a_log_loses_the_values_that_only_the_cluster_has(cluster, tmp_path):
    ns = cluster.namespace()
    run(tool("kubectl"), "create", "-n", ns, "-f", "-", stdin=[secret("own", value="hunter2-own")])
    hookfilter("apply", "-n", ns, stdin=[secret("db", value="hunter2-kept")])
    chart = [secret("db"), job("seed", "pre-upgrade,test", image=FAILS, secret="own")]
    for words in (["apply", "-e", "upgrade", "--secrets=keep"], ["test"]):
        result = hookfilter(*words, "-n", ns, "--log-file", tmp_path / "log", stdin=chart, code=1,
                            env=printing(tmp_path, "tried hunter2-kept and hunter2-own"))
        assert "tried [secret] and [secret]" in result.err
    assert "hunter2" not in (tmp_path / "log").read_text()


def test_kubectl_ends_with_a_killed_run_and_never_sees_the_end_of_half_its_input(cluster, tmp_path):
    env = wrap_kubectl(tmp_path, f"""if [ "$1" = apply ]; then
      echo $$ >{tmp_path}/pid; head -c 100 >/dev/null; kill -9 $PPID; cat >/dev/null
      touch {tmp_path}/applied; exit
    fi""")
    hookfilter("apply", "-n", cluster.namespace(), stdin=[config_map("a", value="x" * 900_000)],
               env=env, code=-9)
    status = Path("/proc") / (tmp_path / "pid").read_text().strip() / "cmdline"
    wait_until(lambda: run("cat", status, code=None).out == "")
    assert not (tmp_path / "applied").exists()
