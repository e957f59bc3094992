"""Runs under the set-ups that people's kubectl has, and on a server that falters."""

import base64
import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from control_plane import ControlPlane, wait_until
from objects import PRE, config_map, crd, job, make, secret
from relay import HANG_UP, status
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
def test_a_credential_plugin_asks_once_on_the_terminal(cluster, tmp_path, mode):
    asks = 'printf "Code: " >&2; sleep 0.5; read -r code && [ "$code" = 42 ] || exit 1'
    config = with_plugin(cluster, tmp_path, asks, mode)
    ns = cluster.namespace()
    (tmp_path / "chart.yaml").write_text(dump([config_map("a")]))
    code, screen = on_a_terminal("apply", "-n", ns, "--kubeconfig", config, tmp_path / "chart.yaml",
                                 "--release=app", typed=b"42\n")
    assert code == 0 and screen.count("Code: ") == 1
    assert cluster.contents(ns) == {"ConfigMap/a"}


def slow_task(seconds):
    task = job("seed", PRE)
    task["spec"]["template"]["metadata"] = {"annotations": {"test/seconds": str(seconds)}}
    return [task]


def test_a_wait_watches_and_does_not_poll(cluster, relay):
    hookfilter("apply", "-n", cluster.namespace(), stdin=slow_task(4), env=relay.env)
    assert sum(call.is_watch for call in relay.calls) == 1
    assert sum(call.method == "GET" and "/jobs/" in call.path for call in relay.calls) < 12


@pytest.mark.parametrize("answer", [
    HANG_UP, (200, b""), (200, {"type": "ERROR", "object": status(410, "Expired")[1]}),
    status(410, "Gone"), status(429, "TooManyRequests"), status(403, "Forbidden")],
    ids=["cut", "closed", "expired", "gone", "throttled", "forbidden"])
def test_a_wait_outlasts_whatever_ends_its_watch(cluster, relay, answer):
    relay.before = lambda call: answer if call.is_watch else None
    hookfilter("apply", "-n", cluster.namespace(), stdin=slow_task(1), env=relay.env)
    assert sum(call.is_watch for call in relay.calls) > 1


@pytest.mark.parametrize("answer", [HANG_UP, status(429, "TooManyRequests")], ids=["cut", "429"])
def test_each_request_is_sent_again_if_the_server_is_busy_or_away(cluster, relay, answer):
    def refuse_the_first_of_each(call):
        return answer if relay.calls.count(call) == 1 and len(relay.calls) > 1 else None
    relay.before = refuse_the_first_of_each
    ns = cluster.namespace()
    hookfilter("apply", "--release=app", "-n", ns, stdin=[job("seed", PRE), config_map("a")],
               env=relay.env)
    assert cluster.audit(ns) == ["create jobs/seed", "create configmaps/a"]


def test_a_wait_outlasts_a_restart_of_the_server(tmp_path):
    (tmp_path / "chart.yaml").write_text(dump([job("seed", PRE, image="example.com/hang"),
                                               config_map("a")]))
    with ControlPlane(tmp_path) as own, subprocess.Popen(
            ["env", f"KUBECTL={tool('kubectl')}", BINARY, "apply", "--release=app", "--timeout=2m",
             "--kubeconfig", own.kubeconfig, tmp_path / "chart.yaml"],
            stderr=subprocess.PIPE, text=True) as process:
        pods = "/api/v1/namespaces/default/pods"
        wait_until(lambda: own.request(pods)[1]["items"])
        own.restart()
        name = own.request(pods)[1]["items"][0]["metadata"]["name"]
        own.request(f"{pods}/{name}/status", "PATCH", {"status": {"phase": "Succeeded"}})
        assert "install finished" in process.stderr.read()
        assert "ConfigMap/a" in own.contents("default")


def test_a_refusal_that_lasts_ends_the_wait_with_its_cause(cluster, relay):
    def demote(call):
        if any(earlier.is_write for earlier in relay.calls[:-1]):
            call.user = "nobody"
    relay.before = demote
    result = hookfilter("apply", "-n", cluster.namespace(), stdin=[job("seed", PRE)], code=1,
                        env=relay.env)
    assert "is forbidden" in result.err and "timed out" not in result.err


def test_like_objects_of_a_wave_are_applied_side_by_side(cluster, relay):
    together = threading.Barrier(3, timeout=60)

    def meet(call):
        if call.is_write and "/configmaps/" in call.path:
            together.wait()
    relay.before = meet
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[*map(config_map, "abc"), secret("z")], env=relay.env)
    assert not together.broken and cluster.audit(ns)[0] == "create secrets/z"


@pytest.mark.parametrize("pause_after, says", [
    ("context test", "error: cannot"),
    ("wait for Job/seed", "timed out after 3s waiting for Job/seed")], ids=["start", "wait"])
def test_the_timeout_ends_a_call_to_a_paused_server(cluster, tmp_path, pause_after, says):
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


def test_a_log_loses_each_line_of_a_value_however_it_is_escaped(cluster, relay):
    value = 'first hunter2\n  <"second"\\hunter2é>\n'
    forms = [value.splitlines()[0], value.splitlines()[1].strip(), json.dumps(value),
             json.dumps(json.dumps(value)), base64.b64encode(value.encode()).decode()]
    result = hookfilter("apply", "-n", cluster.namespace(), code=1,
                        env=relay.printing("".join(f"saw {form}\n" for form in forms)),
                        stdin=[secret("db", value=value), job("seed", PRE, image=FAILS)])
    assert result.err.count("saw ") == 5 == result.err.count("[secret]")
    assert "hunter2" not in result.err


def test_a_log_loses_the_values_that_only_the_cluster_has(cluster, relay, tmp_path):
    ns = cluster.namespace()
    run(tool("kubectl"), "create", "-n", ns, "-f", "-", stdin=[secret("own", value="hunter2-own")])
    hookfilter("apply", "-n", ns, stdin=[secret("db", value="hunter2-kept")])
    chart = [secret("db"), job("seed", "pre-upgrade,test", image=FAILS, secret="own")]
    for words in (["apply", "-e", "upgrade", "--secrets=keep"], ["test"]):
        result = hookfilter(*words, "-n", ns, "--log-file", tmp_path / "log", stdin=chart, code=1,
                            env=relay.printing("tried hunter2-kept and hunter2-own"))
        assert "tried [secret] and [secret]" in result.err
    assert "hunter2" not in (tmp_path / "log").read_text()


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGINT])
def test_the_proxy_and_its_private_directory_end_with_the_run(cluster, tmp_path, end):
    (tmp_path / "chart.yaml").write_text(dump([job("seed", PRE, image="example.com/hang")]))
    # The real kubectl is the child of this script.
    script = wrap_kubectl(tmp_path, f"""[ "$1" != proxy ] ||
        {{ {tool("kubectl")} "$@" & echo $! >{tmp_path}/pid; wait; exit; }}""")["KUBECTL"]
    with subprocess.Popen(["env", f"KUBECTL={script}", BINARY, "apply", "-n", cluster.namespace(),
                           tmp_path / "chart.yaml"], stderr=subprocess.PIPE, text=True) as process:
        while "wait for Job/seed" not in process.stderr.readline():
            assert process.poll() is None
        socket = Path((tmp_path / "calls").read_text().split("--unix-socket=")[1].split()[0])
        assert socket.is_socket() and socket.parent.stat().st_mode & 0o777 == 0o700
        process.send_signal(end)
        process.stderr.read()
    command = Path("/proc") / (tmp_path / "pid").read_text().strip() / "cmdline"
    wait_until(lambda: run("cat", command, code=None).out == "" and not socket.parent.exists())
