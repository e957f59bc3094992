"""The filter: what it takes, in which order, and how it talks."""

import os
import stat

import pytest

from objects import (POST, PRE, account, config_map, crd, deployment, job, make, namespace, secret)
from oracle import bare
from support import (ARGO, BINARY, FIXTURES, HEEDING_SIGNALS, annotations, dump,
                     hookfilter, label, on_a_terminal, run, wave)

EVERY_EVENT = [job(name, name) for name in (
    "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
    "pre-delete", "post-delete", "test")] + [config_map("main"), namespace("setup")]


def names(result):
    return [item["metadata"]["name"] for item in result.objects]


def waves(result):
    return [(label(item), wave(item)) for item in result.objects]


@pytest.mark.parametrize("event", ["install", "upgrade", "rollback"])
def test_an_event_takes_its_own_hooks_and_names_the_others(event):
    result = hookfilter("-e", event, "--disable", "immutable-job", stdin=EVERY_EVENT)
    assert names(result) == ["setup", f"pre-{event}", "main", f"post-{event}"]
    assert [wave(item) for item in result.objects] == [-2, -1, 0, 1]
    assert [annotations(item).get("hookfilter/hook") for item in result.objects] == [
        None, f"pre-{event}", None, f"post-{event}"]
    (summary,) = result.err.splitlines()
    assert "Job/pre-delete (pre-delete hook)" in summary and "Job/test (test hook)" in summary


@pytest.mark.parametrize("bundle", [item["metadata"]["name"] for item in EVERY_EVENT])
def test_only_writes_one_bundle_and_reads_it_back(bundle):
    flags = ("--only", bundle, "--disable", "immutable-job")
    result = hookfilter(*flags, stdin=EVERY_EVENT)
    assert names(result) == [bundle]
    assert hookfilter(*flags, stdin=result.out).out == result.out


def test_a_bundle_has_its_support_and_a_delete_bundle_never_installs():
    chart = [account("a", "pre-install,post-install,pre-delete"),
             job("b", "post-install,pre-delete", account="a")]
    for bundle in ("post-install", "pre-delete"):
        assert hookfilter("--only", bundle, stdin=chart).labels == ["ServiceAccount/a", "Job/b"]
    assert hookfilter(stdin=hookfilter("--only", "pre-delete", stdin=chart).out).out == ""


def test_hooks_sort_by_weight_name_and_kind_with_a_wave_after_each_task():
    chart = [job("b", PRE), job("a", PRE), config_map("a", PRE), account("a", PRE),
             config_map("B", PRE), config_map("z", PRE, weight=-10), job("c", PRE, weight="+9"),
             config_map("y", PRE, weight=10)]
    assert waves(hookfilter(stdin=chart)) == [
        ("ConfigMap/z", -5), ("ConfigMap/B", -4), ("ServiceAccount/a", -4), ("ConfigMap/a", -4),
        ("Job/a", -4), ("Job/b", -3), ("Job/c", -2), ("ConfigMap/y", -1)]


def test_ordinary_objects_keep_helms_kind_order_with_webhooks_last():
    chart = [make("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "hook"),
             make("example.com/v1", "Zebra", "z"), make("example.com/v1", "Ant", "a"), deployment(),
             config_map("second"), config_map("first"), crd("Ant", "crd-install"), namespace("n")]
    result = hookfilter(stdin=chart)
    assert names(result) == ["n", "ants.example.com", "second", "first", "web", "a", "z", "hook"]
    assert annotations(result.objects[1]) == {"hookfilter/wave": "-1"}


def test_the_summary_of_a_delete_bundle_only_counts_what_a_delete_keeps():
    chart = [crd("Widget"), namespace("app"), config_map("c"), job("bye", "pre-delete")]
    assert hookfilter("--only", "pre-delete", stdin=chart).err.endswith(
        "left out 2 objects (kept by a delete), 1 object (in main)\n")


def test_only_the_hook_annotations_change():
    def text(annotation_lines):
        return ("---\n# Source: a/templates/job.yaml\napiVersion: 'batch/v1'\nkind: Job\n"
                "metadata:\n    name: a  # its name\n" + annotation_lines +
                "spec:\n  template: {metadata: {annotations: {helm.sh/hook: test}}}\n")
    hook = text('    annotations:\n        # why\n        "helm.sh/hook": pre-install\n\n'
                "        helm.sh/resource-policy: keep\n        helm.sh/hook-weight: '1'\n")
    assert hookfilter(stdin=hook).out == text(
        '    annotations:\n        # why\n\n        helm.sh/resource-policy: keep\n'
        '        hookfilter/hook: "pre-install"\n        hookfilter/wave: "-1"\n')
    lone = text("    annotations:\n        helm.sh/hook: pre-install\n")
    assert hookfilter("--no-waves", stdin=lone).out == text("")
    ordinary = text("    annotations: {helm.sh/hook-delete-policy: hook-succeeded}\n")
    assert hookfilter(stdin=ordinary).out == ordinary


def test_the_wave_can_go_under_another_key():
    result = hookfilter("--wave-annotation", ARGO + "sync-wave", stdin=[job("a", POST)])
    assert annotations(result.objects[0]) == {"hookfilter/hook": "post-install",
                                              ARGO + "sync-wave": "1"}


def test_one_stream_holds_each_identity_once():
    both = "pre-install,post-install"
    result = hookfilter("-n", "app", stdin=[
        config_map("twin", value="ordinary"), config_map("twin", PRE, value="hook", ns="app"),
        config_map("twin", ns="other"), account("both", both), job("x", both)])
    assert waves(result) == [("ConfigMap/twin", -1), ("ServiceAccount/both", -1), ("Job/x", -1),
                             ("ConfigMap/twin", 0)]
    assert bare(result.objects[0]) == config_map("twin", value="ordinary", ns="app")
    assert "differs from its duplicate" in result.err and "loses its second run" in result.err
    twins = [config_map("a"), config_map("a", ns="app")]
    assert len(hookfilter(stdin=twins).objects) == 2
    assert len(hookfilter(stdin=twins, env={"HELM_NAMESPACE": "app"}).objects) == 1


def test_an_unknown_event_drops_the_hook_and_suggests_a_name():
    result = hookfilter(stdin=[job("a", "pre-install,post-upgarde"), config_map("b")])
    assert result.labels == ["ConfigMap/b"] and 'did you mean "post-upgrade"' in result.err


@pytest.mark.parametrize("hook, policy", [("pre-install,", None), (PRE, "hook-succeeded,")])
def test_an_empty_item_of_a_list_is_not_taken_for_a_typo(hook, policy):
    said = hookfilter(stdin=[job("a", hook, policy=policy), config_map("b")]).err
    assert "a stray comma" in said and "did you mean" not in said


def test_an_object_with_only_argos_annotations_is_read_as_a_hook():
    chart = [job(name.lower(), notes={ARGO + "hook": name})
             for name in ("PreDelete", "PostSync", "Skip", "SyncFail", "Sync", "PreSync")]
    assert waves(hookfilter(stdin=chart)) == [("Job/presync", -1), ("Job/sync", 0),
                                              ("Job/postsync", 1)]


@pytest.mark.parametrize("words, says", [
    ("--event delete", "--only pre-delete"), ("--event test", "--only test"),
    ("-e instal", "did you mean 'install'"), ("--only pre-delet", "'pre-delete'"),
    ("--evnt sync", "did you mean --event"), ("--disable job-tll", "'job-ttl'"),
    ("--move Job/a", "REGEX=pre"), ("--move (=pre", "regular expression"),
    ("--layout flux", "not an option of the filter"), ("--argocd-version new", "version"),
    ("--wave-annotation a:b", "annotation key"), ("--namespace= -q", "empty"),
    ("split", "-o DIR"), ("no-such-file", "cannot read no-such-file"), ("-e", "--event")])
def test_bad_usage_is_one_message_and_exit_code_2(words, says):
    result = hookfilter(*words.split(), stdin=[config_map("a")], code=2)
    assert says in result.err and len(result.err.splitlines()) == 1 and result.out == ""


def test_quiet_verbose_and_the_log_file(tmp_path):
    chart = [job("a", "pre-instal"), job("b", PRE)]
    log = tmp_path / "log"
    assert hookfilter("-q", "--log-file", log, stdin=chart).err == ""
    assert log.read_text() == hookfilter(stdin=chart).err
    hookfilter("--log-file", log, "--evnt", code=2)
    assert "unknown option" in log.read_text()
    assert "Job/b: pre-install, wave -1: task" in hookfilter("-v", stdin=chart).err


def test_colour_and_usage_are_for_terminals():
    path = FIXTURES / "rules/unknown-event/trips.yaml"
    assert "\x1b[" in on_a_terminal(path)[1]
    assert "\x1b[" not in on_a_terminal(path, NO_COLOR="1")[1] + hookfilter(path).err
    code, screen = on_a_terminal()
    assert code == 2 and "Usage: hookfilter" in screen


def test_a_name_cannot_drive_the_terminal():
    result = hookfilter(stdin=[job("a\x1b[2J\nb", "test")])
    assert "Job/a\\x1b[2J\\x0ab" in result.err and len(result.err.splitlines()) == 1


def test_output_replaces_a_file_whole_or_not_at_all(tmp_path):
    path = tmp_path / "app.yaml"
    path.write_text(dump(EVERY_EVENT))
    path.chmod(0o640)
    expected = hookfilter(path).out
    run("bash", "-c", 'ulimit -f 0; exec "$0" -o "$1" "$1"', BINARY, path, code=2)
    hookfilter("-o", path, stdin="kind: [", code=2)
    assert path.read_text() == dump(EVERY_EVENT) and os.listdir(tmp_path) == ["app.yaml"]
    (tmp_path / "link").symlink_to(path)
    assert hookfilter("-o", tmp_path / "link", path).out == ""
    assert path.read_text() == expected and stat.S_IMODE(path.stat().st_mode) == 0o640
    hookfilter("-o", tmp_path / "new", stdin=[secret("a")])
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o600


@pytest.mark.parametrize("script", [
    'echo a >log; "$0" -o /dev/stdout >>log; echo b >>log',
    '{ echo a; "$0" -o /dev/stdout; echo b; } >log',
    '{ echo a >&3; "$0" -o /dev/fd/3; echo b >&3; } 3>log',
    'ln -s /proc/self/fd/1 link; { echo a; "$0" -o link; echo b; } >log',
    'exec 3>>log; echo a >&3; "$0" -o /proc/$$/fd/3; echo b >&3'])
def test_output_to_a_descriptor_adds_to_what_is_there(tmp_path, script):
    run("bash", "-ec", script, BINARY, stdin=[config_map("a")], cwd=tmp_path)
    assert (tmp_path / "log").read_text() == f"a\n{dump([config_map('a')])}b\n"


@pytest.mark.parametrize("fault", ["writev:signal=TERM", "fsync:signal=INT", "fsync:signal=HUP",
                                   "writev:signal=KILL", "fsync:signal=KILL"])
def test_an_interrupted_output_is_old_or_new_and_only_a_kill_leaves_a_private_file(tmp_path, fault):
    path = tmp_path / "app.yaml"
    path.write_text("old")
    result = run(*HEEDING_SIGNALS, "strace", "-o", os.devnull, f"--inject={fault}", BINARY, "-o",
                 path, stdin=[secret("a")], code=None)
    others = [other.stat().st_mode & 0o777 for other in tmp_path.iterdir() if other != path]
    assert result.code < 0 and others == ([0o600] if "KILL" in fault else [])
    assert path.read_text() in ("old", dump([secret("a")]))


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not():
    big = [config_map("a", value="x" * 1_000_000)]
    assert run("bash", "-o", "pipefail", "-c", '"$0" | head -c1', BINARY, stdin=big).err == ""
    assert "No space left" in run("bash", "-c", '"$0" >/dev/full', BINARY, stdin=big, code=2).err


def test_a_config_file_holds_options_and_flags_win(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("event: upgrade\ndisable: [immutable-job]\nmove: ConfigMap/.*=drop\n"
                      "no-waves: yes\nlayout: flux\n")
    assert names(hookfilter("--config", config, stdin=EVERY_EVENT)) == [
        "setup", "pre-upgrade", "post-upgrade"]
    result = hookfilter("--config", config, "-e", "sync", "-e", "rollback", "--no-waves=false",
                        "--move", "ConfigMap/main=post", stdin=EVERY_EVENT)
    assert waves(result)[1:] == [("Job/pre-rollback", -1), ("Job/post-rollback", 1),
                                 ("ConfigMap/main", 2)]


@pytest.mark.parametrize("text, says", [
    ("strict: true\nevnt: sync\n", ":2: unknown key 'evnt'; did you mean 'event'"),
    ("\n\nevent: snyc\n", ":3: event: 'snyc'"), ("strict: maybe\n", "not true or false"),
    ("event: [sync]\n", "one value"), ("- event\n", "mapping"), (",", "invalid YAML"),
    ("event: sync\n---\nevent: install\n", ":3: expected one document")])
def test_a_bad_config_file_is_located(tmp_path, text, says):
    (tmp_path / "config.yaml").write_text(text)
    assert says in hookfilter("--config", tmp_path / "config.yaml", code=2).err


def test_a_config_file_extends_another_and_its_own_values_win(tmp_path):
    (tmp_path / "charts").mkdir()
    (tmp_path / "base.yaml").write_text(
        "event: delete\nno-waves: true\nmove: [ConfigMap/main=post, Job/pre-upgrade=drop]\n")
    (tmp_path / "charts/team.yaml").write_text("extends: ../base.yaml\ndisable: immutable-job\n")
    (tmp_path / "charts/app.yaml").write_text(
        "event: upgrade\nno-waves: false\nmove: ConfigMap/main=main\nextends: team.yaml\n")
    result = hookfilter("--config", "charts/app.yaml", stdin=EVERY_EVENT, cwd=tmp_path)
    assert waves(result)[1:] == [("ConfigMap/main", 0), ("Job/post-upgrade", 1)]


def test_of_two_config_flags_the_last_wins(tmp_path):
    (tmp_path / "a.yaml").write_text("move: ConfigMap/main=drop\n")
    (tmp_path / "b.yaml").write_text("event: upgrade\n")
    assert "main" in names(hookfilter("--config=a.yaml", "--config=b.yaml", stdin=EVERY_EVENT,
                                      cwd=tmp_path))


@pytest.mark.parametrize("base, says", [
    ("extends: ./app.yaml\n", "base.yaml:1: extends: the files form a loop: app.yaml extends"),
    ("extends: link.yaml\n", "the files form a loop"),
    ("\nextends: gone.yaml\n", "base.yaml:2: extends: cannot read gone.yaml"),
    ("extends: [a.yaml]\n", "base.yaml:1: extends: expected the path of one file"),
    ("extend: a.yaml\n", "base.yaml:1: unknown key 'extend'; did you mean 'extends'"),
    ("event: snyc\n", "base.yaml:1: event: 'snyc'")])
def test_a_fault_in_an_extended_file_is_located(tmp_path, base, says):
    (tmp_path / "app.yaml").write_text("extends: base.yaml\n")
    (tmp_path / "base.yaml").write_text(base)
    (tmp_path / "link.yaml").symlink_to("base.yaml")
    assert says in hookfilter("--config=app.yaml", cwd=tmp_path, code=2).err


@pytest.mark.parametrize("words, meant", [
    ("aply -n demo --release demo", "apply"), ("-v lnit", "lint"), ("plna --help", "plan"),
    ("tempalte app ./chart --set a=b", "template"), ("uninstall", "delete"), ("help", "--help")])
def test_a_mistyped_command_gets_the_nearest_one(tmp_path, words, meant):
    assert f"did you mean '{meant}'?" in hookfilter(*words.split(), cwd=tmp_path, code=2).err


def test_a_file_may_have_a_name_that_is_close_to_a_command(tmp_path):
    (tmp_path / "aply").write_text(dump(EVERY_EVENT))
    assert "main" in names(hookfilter("aply", cwd=tmp_path))
    assert "cannot read aply.yaml" in hookfilter("aply.yaml", cwd=tmp_path, code=2).err
