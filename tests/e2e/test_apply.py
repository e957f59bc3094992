"""apply, delete and test, on the real control plane."""

import base64
import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from control_plane import wait_until
from objects import (CLEANED, POST, PRE, account, claim, config_map, crd, deployment, job, make,
                     namespace, pod_spec, secret)
from relay import HANG_UP
from support import (BINARY, CHARTS, CORPUS, dump, hookfilter, on_a_terminal, run, tool,
                     wrap_kubectl)

POLICIES = CHARTS / "every-policy"
ORDINARY = ("configmaps/settings", "serviceaccounts/web", "deployments/web")


def render(chart, *flags):
    return run(tool("helm3"), "template", "app", chart, *flags).out


def password(cluster, ns, name):
    return base64.b64decode(cluster.get(ns, f"secret/{name}")["data"]["password"]).decode()


def with_main_as_one(actions):
    """Helm handles the ordinary objects concurrently, so only their place counts."""
    return [action.split()[0] + " main" if action.endswith(ORDINARY) else action
            for action in actions]


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize("named, upgrade", [([], ["-e", "upgrade"]), (["--release=app"], [])],
                         ids=["without a record", "with a record"])
def test_a_release_lives_and_dies_as_under_helm(cluster, helm, named, upgrade):
    theirs, ours = cluster.namespace(), cluster.namespace()
    for helm_words, our_words, flags in [
        (["install", "app", POLICIES], ["apply", *named], []),
        (["upgrade", "app", POLICIES], ["apply", *named, *upgrade], ["--set", "mode=b"]),
        (["test", "app"], ["test"], []),
        (["uninstall", "app"], ["delete", "--yes", *named], []),
    ]:
        before = len(cluster.audit(ours))
        run(tool(helm), *helm_words, *flags, "-n", theirs)
        hookfilter(*our_words, "-n", ours, stdin=render(POLICIES, *flags))
        assert len(cluster.audit(ours)) > before
        actions = cluster.audit(ours)
        if named and "delete" in our_words:
            # Only a delete by name removes the hooks that Helm leaves.
            for left in cluster.contents(theirs):
                last = f"delete {left.lower().replace('/', 's/')}"
                del actions[max(i for i, action in enumerate(actions) if action == last)]
        assert with_main_as_one(actions) == with_main_as_one(cluster.audit(theirs))
    assert cluster.contents(ours) == (set() if named else cluster.contents(theirs))


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_failing_hook_ends_the_run_as_under_helm(cluster, helm):
    theirs, ours = cluster.namespace(), cluster.namespace()
    run(tool(helm), "install", "app", POLICIES, "--set", "outcome=fail", "-n", theirs, code=1)
    result = hookfilter("apply", "-n", ours, stdin=render(POLICIES, "--set=outcome=fail"), code=1)
    assert cluster.audit(ours) == cluster.audit(theirs)
    assert "delete jobs/b-tie" in cluster.audit(ours)
    assert "Job/b-tie failed: BackoffLimitExceeded" in result.err
    assert f"hookfilter apply -e install -n {ours}" in result.err


@pytest.mark.skipif(not CORPUS, reason="HOOKFILTER_CORPUS is not set")
@pytest.mark.parametrize("name", ["ingress-nginx", "gitlab", "argo-cd", "tigera-operator",
                                  "kube-prometheus-stack-crds"])
def test_real_charts_install_and_upgrade_over_themselves(cluster, name):
    run(tool("kubectl"), "apply", "-f", "-", stdin=[namespace("demo")])
    path = Path(CORPUS) / f"{name}.yaml"
    assert "install finished" in hookfilter("apply", "-n", "demo", path).err
    assert "upgrade finished" in hookfilter("apply", "-n", "demo", "-e", "upgrade", path).err
    assert not cluster.has_run("demo", "tigera-operator-uninstall")


def test_a_run_killed_at_any_step_resumes_to_the_same_objects(cluster, relay):
    chart = [secret("key", "pre-install"), account("seed", PRE, policy=CLEANED),
             job("seed", PRE, account="seed", policy="hook-succeeded"), deployment(secret="key"),
             job("notify", POST, ttl=3600)]
    whole = cluster.namespace()
    hookfilter("apply", "-n", whole, stdin=chart, env=relay.env)
    writes = sum(call.is_write for call in relay.calls)
    assert writes >= 6
    for step in range(1, writes + 1):
        ns = cluster.namespace()
        hookfilter("apply", "-n", ns, stdin=chart, env=relay.killing_after(step), code=-9)
        hookfilter("apply", "-n", ns, "-e", "install", stdin=chart)
        assert cluster.contents(ns) == cluster.contents(whole), step
        assert cluster.get(ns, "job/notify")["spec"]["ttlSecondsAfterFinished"] == 3600


def test_an_existing_release_needs_its_event(cluster):
    ns = cluster.namespace()
    chart = [job("seed", PRE), config_map("settings")]
    hookfilter("apply", "-n", ns, stdin=chart)
    before = cluster.audit(ns)
    result = hookfilter("apply", "-n", ns, stdin=chart, code=1)
    assert "ConfigMap/settings already exists" in result.err and "-e upgrade" in result.err
    assert cluster.audit(ns) == before


def test_crds_are_established_and_objects_keep_their_own_namespace(cluster):
    ns, other = cluster.namespace(), cluster.namespace()
    chart = [make("example.com/v1", "Gadget", "one"), crd("Gadget"), config_map("here"),
             config_map("there", ns=other)]
    result = hookfilter("apply", "-n", ns, stdin=chart)
    assert result.err.startswith("hookfilter: install: context test (https://127.0.0.1")
    assert cluster.get(ns, "gadget/one")["kind"] == "Gadget"
    assert cluster.contents(ns) == {"ConfigMap/here"}
    assert cluster.contents(other) == {"ConfigMap/there"}


@pytest.mark.parametrize("api_version, kind", [("v1", "ConfigMap"), ("example.com/v1", "Gizmo")])
def test_a_misspelt_field_is_refused(cluster, api_version, kind):
    ns = cluster.namespace()
    chart = [crd("Gizmo"), make(api_version, kind, "one", dta={"a": "b"})]
    result = hookfilter("apply", "-n", ns, stdin=chart, code=1)
    assert ".dta: field not declared in schema" in result.err
    assert cluster.audit(ns) == []


@pytest.mark.parametrize("flag", ["--wait", "--wait-before-post"])
@pytest.mark.parametrize("removal", [{"policy": CLEANED}, {"ttl": 0}], ids=["policy", "ttl"])
def test_a_task_that_a_workload_watches_goes_only_after_the_wait(cluster, flag, removal):
    ns = cluster.namespace()
    chart = [deployment(init=["job", "schema"]), job("schema", POST, **removal)]
    hookfilter("apply", "-n", ns, flag, "--timeout=1m", stdin=chart)
    assert cluster.get(ns, "deploy/web")["status"]["availableReplicas"] == 1
    wait_until(lambda: cluster.contents(ns) == {"Deployment/web"})


@pytest.mark.parametrize("flag", ["--wait", "--wait-before-post"])
def test_a_wait_that_fails_still_cleans_up_after_the_tasks(cluster, flag):
    ns = cluster.namespace()
    chart = [make("v1", "Pod", "web", spec={**pod_spec(image="example.com/fail"),
                                            "restartPolicy": "Never"}),
             account("a", POST, policy=CLEANED), job("a", POST, account="a", policy=CLEANED),
             job("b", POST, ttl=0)]
    result = hookfilter("apply", "-n", ns, flag, "--move=.*/[ab]=main", stdin=chart, code=1)
    assert "Pod/web failed" in result.err and cluster.has_run(ns, "b-")
    wait_until(lambda: cluster.contents(ns) == {"Pod/web"})


def test_a_task_that_an_interrupted_run_did_not_clean_up_runs_again(cluster, relay):
    def chart(image):
        return [job("schema", POST, policy="hook-succeeded", image=image)]
    ns = cluster.namespace()
    relay.before = lambda call: relay.kill_the_run() or HANG_UP if call.method == "DELETE" else None
    hookfilter("apply", "-n", ns, stdin=chart("example.com/app:1"), env=relay.env, code=-9)
    hookfilter("apply", "-n", ns, "-e", "upgrade", stdin=chart("example.com/app:2"))
    assert cluster.audit(ns) == ["create jobs/schema", "delete jobs/schema"] * 2


def test_a_deadlock_before_the_post_hooks_names_the_move_that_ends_it(cluster):
    chart = [deployment(init=["job", "schema"]), job("schema", POST)]
    result = hookfilter("apply", "-n", cluster.namespace(), "--wait-before-post", "--timeout=2s",
                        "--disable=wait-deadlock", stdin=chart, code=1)
    assert "timed out after 2s waiting for Deployment/web" in result.err
    assert "Job/schema never started" in result.err and "--move Job/schema=main" in result.err


@pytest.mark.parametrize("image, code", [("example.com/app", 0), ("example.com/fail", 1)])
def test_a_ttl_of_zero_hides_no_result_and_still_takes_effect(cluster, image, code):
    ns = cluster.namespace()
    result = hookfilter("apply", "-n", ns, stdin=[job("seed", PRE, ttl=0, image=image)], code=code)
    assert ("BackoffLimitExceeded" in result.err) == bool(code)
    wait_until(lambda: not cluster.contents(ns))


def test_a_task_gets_support_that_sorts_after_it(cluster):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[job("a", PRE, account="z"), account("z", PRE)])
    assert cluster.audit(ns) == ["create serviceaccounts/z", "create jobs/a"]


def test_a_second_run_destroys_no_volume_and_rotates_no_key(cluster):
    def chart(value):
        return [claim("data", PRE), secret("key", "pre-install", value=value),
                deployment(claim="data", secret="key")]
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=chart("hunter2-one"))
    for event in ("install", "upgrade", "rollback"):
        hookfilter("apply", "-n", ns, "-e", event, stdin=chart("hunter2-two"))
    assert not [action for action in cluster.audit(ns) if action.startswith("delete")]
    assert password(cluster, ns, "key") == "hunter2-one"


def test_a_changed_secret_needs_a_decision(cluster):
    ns = cluster.namespace()
    hookfilter("apply", "-n", ns, stdin=[secret("db")])
    changed = [secret("db", value="hunter2-two"), job("seed", PRE)]
    result = hookfilter("apply", "-n", ns, "-e", "upgrade", stdin=changed, code=1)
    assert "Secret/db (password)" in result.err and "hunter2" not in result.err
    assert cluster.contents(ns) == {"Secret/db"}
    for choice, value in (("keep", "hunter2-one"), ("overwrite", "hunter2-two")):
        hookfilter("apply", "-n", ns, "-e", "upgrade", "--secrets", choice, stdin=changed)
        assert password(cluster, ns, "db") == value


def test_delete_keeps_what_holds_data_and_stops_for_a_failed_task(cluster):
    ns = cluster.namespace()
    chart = [crd("Widget"), claim("data", PRE), config_map("settings"),
             config_map("kept", notes={"helm.sh/resource-policy": "keep"})]
    hookfilter("apply", "-n", ns, stdin=chart)
    everything = cluster.contents(ns)
    assert "--yes" in hookfilter("delete", "-n", ns, stdin=chart, code=2,
                                 start_new_session=True).err
    failing = job("backup", "pre-delete", image="example.com/fail", policy="hook-failed")
    hookfilter("delete", "-n", ns, "--yes", stdin=[*chart, failing], code=1)
    assert cluster.contents(ns) == everything
    result = hookfilter("delete", "-n", ns, "--yes", stdin=chart)
    assert cluster.contents(ns) == {"ConfigMap/kept", "PersistentVolumeClaim/data"}
    for kept in ("widgets.example.com", "ConfigMap/kept", "PersistentVolumeClaim/data"):
        assert kept in result.err


@pytest.mark.parametrize("answer, left", [(b"n\n", {"ConfigMap/a"}), (b"y\n", set())])
def test_delete_asks_on_the_terminal_and_shows_a_live_line(cluster, tmp_path, answer, left):
    ns = cluster.namespace()
    (tmp_path / "chart.yaml").write_text(dump([config_map("a")]))
    hookfilter("apply", "-n", ns, tmp_path / "chart.yaml")
    _, screen = on_a_terminal("delete", "-n", ns, tmp_path / "chart.yaml", typed=answer)
    assert f"delete 1 object in context test, namespace {ns}?" in screen
    assert ("\r\x1b[Kwave 0 (main)" in screen) == (not left)
    assert cluster.contents(ns) == left


def test_each_test_gets_a_result(cluster):
    chart = [job("a", "test"), job("b", "test", image="example.com/fail"), job("c", "test")]
    result = hookfilter("test", "-n", cluster.namespace(), stdin=chart, code=1)
    assert result.out == "PASS Job/a\nFAIL Job/b\nSKIP Job/c\n"


def test_a_timeout_shows_the_latest_events(cluster, relay):
    # A busy controller may need longer than the timeout to write its event.
    relay.before = lambda call: wait_until(
        lambda: "/events?" not in call.path or cluster.request(call.path)[1]["items"])
    result = hookfilter("apply", "-n", cluster.namespace(), "--timeout", "1s", env=relay.env,
                        stdin=[job("seed", PRE, account="absent")], code=1)
    assert "waiting for Job/seed to complete" in result.err
    assert 'serviceaccount "absent" not found' in result.err


@pytest.mark.parametrize("image, timeout, says", [("fail", "1m", "Job/seed failed"),
                                                  ("hang", "4s", "timed out")])
def test_a_task_that_fails_or_times_out_shows_the_end_of_its_log(cluster, relay, image, timeout,
                                                                 says):
    result = hookfilter("apply", "-n", cluster.namespace(), "--timeout", timeout, code=1,
                        env=relay.printing("no login with hunter2-one"),
                        stdin=[secret("db"), job("seed", PRE, image=f"example.com/{image}")])
    assert says in result.err and "the end of its log:\n    no login with [secret]" in result.err


def test_ctrl_c_says_where_the_run_stood_and_its_command_resumes(cluster, tmp_path):
    ns = cluster.namespace()
    path = tmp_path / "my chart.yaml"
    path.write_text(dump([job("seed", PRE, image="example.com/hang")]))
    process = subprocess.Popen([BINARY, "apply", "-n", ns, path], stderr=subprocess.PIPE, text=True)
    while "wait for Job/seed" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    said = process.communicate()[1]
    assert process.returncode == 1 and "stopped at wave -1 (pre-install): wait for Job/seed" in said
    path.write_text(dump([job("seed", PRE)]))
    hookfilter(*shlex.split(said.split("input to: hookfilter")[1]))


def test_nothing_is_written_for_a_dry_run_or_for_input_that_is_refused(cluster):
    ns = cluster.namespace()
    chart = [job("seed", PRE, policy=CLEANED), config_map("settings")]
    assert hookfilter("apply", "-n", ns, "--dry-run", stdin=chart).out.splitlines() == [
        "wave -1 (pre-install): apply Job/seed", "wave -1 (pre-install): wait for Job/seed",
        "wave -1 (pre-install): delete Job/seed", "wave 0 (main): apply ConfigMap/settings"]
    for bad, cause in [(hookfilter(stdin=chart).out, "already been filtered"),
                       (dump(chart) + "---\nkind: [", "invalid YAML"),
                       ([*chart, job("x" * 64, POST)], "63 characters")]:
        assert cause in hookfilter("apply", "-n", ns, stdin=bad, code=2).err
    assert cluster.audit(ns) == []


def test_every_call_names_the_cluster_that_was_announced(cluster, tmp_path):
    ns = cluster.namespace()
    env = {**wrap_kubectl(tmp_path, ""), "HELM_KUBECONTEXT": "other", "HELM_NAMESPACE": ns,
           "HELM_KUBEINSECURE_SKIP_TLS_VERIFY": "false", "KUBECONFIG": os.devnull}
    result = hookfilter("apply", "-q", "--kubeconfig", cluster.kubeconfig, "--force-conflicts",
                        stdin=[config_map("a")], env=env)
    assert "context other" in result.err and f"namespace {ns}" in result.err
    calls = (tmp_path / "calls").read_text().splitlines()
    assert all(f"--kubeconfig={cluster.kubeconfig} --context=other" in call for call in calls)
    assert len(calls) == 2 and calls[-1].startswith("proxy --unix-socket=")
    for flags, override in [([], {"HELM_KUBEAPISERVER": "https://127.0.0.1:1"}),
                            ([], {"HELM_KUBETOKEN": "hunter2"}),
                            (["--context=test"], {"HELM_KUBECONTEXT": "other"})]:
        result = hookfilter("apply", *flags, stdin=[config_map("a")], env=override, code=2)
        assert next(iter(override)) in result.err and "hunter2" not in result.err


def test_only_a_dry_run_goes_on_without_a_cluster():
    env = {"KUBECTL": tool("kubectl")}
    result = hookfilter("apply", "--dry-run", stdin=[config_map("a")], env=env)
    assert result.out == "wave 0 (main): apply ConfigMap/a\n" and "empty cluster" in result.err
    assert "no context" in hookfilter("apply", stdin=[config_map("a")], env=env, code=2).err


def test_a_claim_that_will_not_go_says_what_may_hold_it(cluster):
    ns = cluster.namespace()
    chart = [claim("data"), job("seed", POST, claim="data"), job("bye", "post-delete")]
    hookfilter("apply", "-n", ns, stdin=chart)
    # No controller here ever releases a claim.
    result = hookfilter("delete", "--yes", "--timeout=1s", "-n", ns, stdin=chart, code=1)
    assert "PersistentVolumeClaim/data to be deleted" in result.err
    assert "even a finished hook's" in result.err and not cluster.has_run(ns, "bye")
