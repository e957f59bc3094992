"""Everything that kubectl takes is read, and everything else is refused with its place."""

import json
import re
from textwrap import indent

import pytest

from objects import PRE, config_map, job, make
from oracle import bare
from styles import ENCODINGS, STYLES
from support import BINARY, CHARTS, annotations, dump, hookfilter, run, tool

CHART = [config_map("a", value="é\u2028😀 /\x7f\x85\n---\nb: c\n\n"), job("seed", PRE, ttl=0),
         job("c", "pre-delete")]
HEAD = "apiVersion: v1\nkind: ConfigMap\n"
GOOD = HEAD + "metadata: {name: good}\n"


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_the_same_objects_written_another_way_give_the_same_output(style, encode):
    assert hookfilter("-e", "sync", stdin=encode(style(CHART))).objects == hookfilter(
        "-e", "sync", stdin=CHART).objects


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize("text", ["# é\n'event' : \"sync\"\n", '{\n\t"event": "sync"\n}\n'])
def test_so_does_a_config_file(tmp_path, text, encode):
    (tmp_path / "config").write_bytes(encode(text))
    assert hookfilter("--config", tmp_path / "config", stdin=CHART).err.count(": sync: ") == 1


@pytest.mark.parametrize("text", [
    HEAD + "x: &a {helm.sh/hook: pre-install}\nmetadata:\n  name: a\n  annotations: *a\n",
    HEAD + "x: &a {helm.sh/hook: pre-install}\nmetadata:\n  name: a\n  annotations:\n"
           "    helm.sh/hook: test\n    <<: *a\n",
    HEAD + "metadata:\n  name: a\n  annotations: &a\n    helm.sh/hook: pre-install\n"
           "data: *a\nx: {q: \"0123\", r: 'on', s: 0123, t: on, u: !!str 1, v: ~}\n",
    HEAD + "metadata:\n  name: a\n  annotations:\n    helm.sh/hook: test\n"
           "    helm.sh/hook: pre-install\n",
    HEAD + "metadata: {name: b}\nmetadata:\n  name: a\n  annotations:\n"
           "    ? helm.sh/hook\n    : >-\n      pre-install\n",
    HEAD + 'data:\n  a: "x\nkind: Secret\n"\nmetadata: {name: a, annotations: {\n'
           "helm.sh/hook: pre-install}}\nx: |\n  no final newline",
], ids=["alias", "merge-key", "anchor", "repeated-key", "explicit-key", "column-0"])
def test_an_awkward_document_keeps_the_values_that_kubectl_reads(text):
    def as_kubectl_reads(manifest):
        return run(tool("kubectl"), "label", "--local", "-f", "-", "-o", "json", "a=b",
                   stdin=manifest).json
    output = as_kubectl_reads(hookfilter(stdin=text).out)
    assert annotations(output) == {"hookfilter/hook": "pre-install", "hookfilter/wave": "-1"}
    assert bare(output) == bare(as_kubectl_reads(text))


@pytest.mark.parametrize("value", [
    r""" "psql -c \'select 1\'" """, "[--listen=0.0.0.0:, -v]", "{a: b:}",
    "[[a::], {b:, c :, d: e}]",
    r"""[a:, {"b":, 'c':}, it's':, "\\\' \\' é:,", 'd\', e\'f, "\ufdd0"]""",
    "\n  - [a:]\n  - |\n    \\' :,\n  - b:,  # c:]"])
def test_what_only_kubectl_accepts_keeps_its_bytes_and_its_value(value):
    def as_kubectl_reads(manifest):
        return run(tool("kubectl"), "label", "--local", "-f", "-", "-o", "json", "a=b",
                   stdin=manifest).json["x"]
    text = f"{HEAD}x: {value}\nmetadata:\n  name: a\n  annotations: {{helm.sh/hook: pre-install}}\n"
    assert f"x: {value}\n" in hookfilter(stdin=text).out
    # A list's items are written anew, from the values that we read.
    rewritten = hookfilter(stdin="apiVersion: v1\nkind: List\nitems:\n-\n" + indent(text, "  ")).out
    assert as_kubectl_reads(rewritten) == as_kubectl_reads(text)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helms_report_on_a_release_is_refused_with_the_commands_that_work(cluster, helm):
    ns = cluster.namespace()

    def output_of(*words):
        return run(tool(helm), *words, "-n", ns).out
    chart = CHARTS / "waits-for-migration"
    reports = [output_of("install", "app", chart, "--dry-run", *flags)
               for flags in ([], ["--debug"], ["-o", "json"], ["-o", "yaml"])]
    reports += [output_of("upgrade", "--install", "app", chart, "--no-hooks"),
                output_of("get", "all", "app"), output_of("status", "app")]
    for report in reports:
        result = hookfilter(stdin=report, code=2)
        assert "`helm get all`" in result.err and "`helm template NAME CHART`" in result.err
    advised = output_of("get", "hooks", "app") + output_of("get", "manifest", "app")
    assert hookfilter(stdin=advised).labels == hookfilter(
        stdin=output_of("template", "app", chart)).labels


def test_noise_and_comment_only_documents_are_dropped():
    noise = "Pulled: example.com/chart:1\nDigest: sha256:0123\n"
    text = f"{noise}---\n# nothing\n--- # one\n{GOOD}{noise}\ufeff---\nnull\n...\n"
    assert hookfilter(stdin=text).out == f"---\n# one\n{GOOD}"


def test_the_items_of_a_list_that_is_a_hook_are_hooks():
    hook_list = make("v1", "List", "-", "pre-delete", items=[job("uninstall")])
    typed = {"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "a"}}]}
    assert hookfilter(stdin=[hook_list, typed]).labels == ["Secret/a"]


def test_a_directory_is_read_at_any_depth_in_order(tmp_path):
    for path in ("b/z.yml", "c.json", "a.yaml", "b/skipped.hook", "kustomization.yaml"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(json.dumps(config_map(path.replace("/", "."))))
    assert hookfilter(tmp_path, "-", stdin=GOOD).labels == [
        "ConfigMap/a.yaml", "ConfigMap/b.z.yml", "ConfigMap/c.json", "ConfigMap/good"]


def alias_bomb():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 10)}]" for i in range(1, 12)]
    return "\n".join(lines)


@pytest.mark.parametrize("document, line, cause", [
    (GOOD + 'data:\n  a: "hunter2\n  b: c\n', 5, "invalid YAML"),
    (GOOD + "data:\n\ta: hunter2\n", 5, "invalid YAML"),
    (GOOD + "spec:\n  openAPIV3Schema:\n    a: [b}\n", 6, "invalid YAML"),
    (GOOD + 'a: [b:]\nc: "\\q"\n', 5, "invalid YAML"),
    (GOOD + "a: [b:, " + "[" * 100_000, 4, "limit of 500"),
    (GOOD + "NOTES:\nThank you.\n", 4, "Helm's report"),
    (GOOD + "data:\n  a: *hunter2\n", 5, "undefined alias"),
    (GOOD + "openAPIV3Schema: {a: *b}\n", 4, "undefined alias"),
    (GOOD + "a: &a [*a]\n", 4, "undefined alias"),
    ("apiVersion: v1\nmetadata: {name: a}\n", 1, "no `kind`"),
    ("kind: Pod\nmetadata: {name: a}\n", 1, "no `apiVersion`"),
    (HEAD, 1, "no `metadata.name`"),
    ("Error: hunter2 is wrong\n", 1, "not a Kubernetes object"),
    ("- a\n", 1, "not a Kubernetes object"),
    (HEAD + "metadata:\n  name: a\n  annotations: [b]\n", 5, "must be a mapping"),
    (GOOD + "data:\n  a: {{ .Values.a }}\n", 5, "unrendered"),
    (GOOD + "{{- if .Values.a }}\ndata: {}\n", 4, "unrendered"),
    (HEAD + 'metadata:\n  name: "{{ .Release.Name }}"\n', 4, "unrendered"),
    (GOOD + "data: \0\1\2\n", 4, "binary data"),
    (GOOD + "a: " + "[" * 100_000, 4, "limit of 500"),
    (GOOD + alias_bomb(), 9, "a million nodes"),
], ids=lambda value: str(value)[:20])
def test_bad_input_is_one_located_message(document, line, cause):
    text = f"{GOOD}---\n# Source: app/templates/bad.yaml\n{document}\n---\nkind: ["
    for threads in ("1", "4"):
        result = hookfilter("--threads", threads, stdin=text, code=2)
        (message,) = result.err.splitlines()
        assert f"<stdin>:{line + 5} (app/templates/bad.yaml): " in message and cause in message
        assert result.out == "" and "hunter2" not in message


def test_empty_input_is_an_error_unless_it_is_allowed():
    for text in ("", "\n---\n# nothing\n", dump([{"apiVersion": "v1", "kind": "List"}])):
        assert "--allow-empty" in hookfilter(stdin=text, code=2).err
        assert hookfilter("--allow-empty", stdin=text).out == ""


def test_the_limits_admit_what_is_within_them_and_refuse_the_rest(tmp_path):
    assert hookfilter(stdin=GOOD + "a: " + "[" * 499 + "]" * 499).out.endswith("]\n")
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate((512 << 20) + 1)
    assert "512 MiB" in hookfilter(tmp_path / "huge", code=2).err
    assert "512 MiB" in run("bash", "-c", 'yes | "$0"', BINARY, code=2).err
    endless = run("bash", "-c", 'yes -- "---\n$1" | "$0"', BINARY, GOOD, code=2)
    assert "512 MiB" in endless.err


def test_the_documents_of_an_input_share_the_limit_on_aliases():
    def document(number, levels):
        nested = "".join(f"l{i}: &l{i} {{kind: List, items: [{f'*l{i - 1}, ' * 10}]}}\n"
                         for i in range(1, levels))
        return (f"---\nl0: &l0 {{apiVersion: v1, kind: Secret, metadata: {{name: s{number}}}}}\n"
                f"{nested}kind: List\nitems: [*l{levels - 1}]\n")
    assert hookfilter(stdin=document(0, 3) + document(1, 3)).labels == ["Secret/s0", "Secret/s1"]
    result = hookfilter(stdin="".join(document(i, 5) for i in range(20)), code=2)
    assert result.out == ""
    assert re.search(r"<stdin>:\d\d+: .* a million nodes, with the", result.err)
