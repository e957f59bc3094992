"""Running the binary and the real tools, and reading what they print."""

import contextlib
import json
import os
import pty
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
CHARTS = FIXTURES / "charts"
BINARY = Path(os.environ.get("HOOKFILTER_BINARY", ROOT / "build/release/hookfilter"))
TOOLS = Path(os.environ.get("HOOKFILTER_TOOLS", Path.home() / ".cache/hookfilter/tools"))
CORPUS = os.environ.get("HOOKFILTER_CORPUS")
CORPUS_CHARTS = sorted(Path(CORPUS).glob("*.yaml")) if CORPUS else []
MORE_CHARTS = sorted(Path(CORPUS).parent.glob("more-charts/*.yaml")) if CORPUS else []
ARGO = "argocd.argoproj.io/"
# A background job ignores SIGINT, nohup ignores SIGHUP, and their children inherit that.
HEEDING_SIGNALS = ("env", "--default-signal=INT,HUP")

TOOL_PATHS = {
    "helm3": "helm3/bin/helm",
    "helm4": "kube/bin/helm",
    "tilt": "tilt/bin/tilt",
    **{name: f"consumers/bin/{name}" for name in ("tofu", "flux", "helmfile")},
    **{name: f"sops/bin/{name}" for name in ("sops", "age-keygen")},
}


def unavailable(what):
    """Skips the test, or fails it where nothing may be skipped."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is missing; tests/run.sh gets it")
    pytest.skip(f"{what} is missing; tests/run.sh gets it")


def tool(name):
    path = TOOLS / TOOL_PATHS.get(name, f"kube/bin/{name}")
    if not path.exists():
        unavailable(name)
    return path


class Loader(yaml.CSafeLoader):
    """PyYAML, with times, `=` and unknown tags left as the text that Kubernetes takes them for."""


for _tag in ("tag:yaml.org,2002:timestamp", "tag:yaml.org,2002:value", None):
    Loader.add_constructor(_tag, lambda _, node: node.value)


def load(text):
    """The objects of a stream, with lists expanded."""
    found = []
    for document in yaml.load_all(text, Loader):
        if document:
            found += document["items"] if document.get("kind") == "List" else [document]
    return found


def dump(objects):
    return yaml.dump_all(objects, Dumper=yaml.CSafeDumper, sort_keys=False, explicit_start=True)


def is_kapp_config(item):
    return item.get("apiVersion") == "kapp.k14s.io/v1alpha1"


def is_appendix(item):
    return is_kapp_config(item) or (
        item.get("kind") == "ConfigMap" and "hookfilter/awaits" in annotations(item))


class Message(NamedTuple):
    status: str
    rule: str
    objects: list
    text: str


def messages(text):
    """The findings that stderr or a report of lint gives in full."""
    found = []
    form = r"(?m)^\S.*?: (error|warning|repaired|note): ([A-Z]\w*/\S+) .*\[([\w-]+)]$(\n  .*)*"
    for match in re.finditer(form, text):
        others = re.search(r"(?m)^  The same goes for (.*)\.$", match[0])
        objects = [match[2], *(others[1].split(", ") if others else [])]
        found.append(Message(match[1], match[3], objects, match[0]))
    return found


def said(text):
    """The status and the rule of each of those."""
    return [(message.status, message.rule) for message in messages(text)]


class Result:
    def __init__(self, process):
        self.code = process.returncode
        self.raw = process.stdout
        self.out = process.stdout.decode()
        self.err = process.stderr.decode(errors="replace")

    @property
    def objects(self):
        """Those of the chart, so not what is added for kapp or Argo CD."""
        return [item for item in load(self.out) if not is_appendix(item)]

    @property
    def labels(self):
        return [label(o) for o in self.objects]

    @property
    def json(self):
        return json.loads(self.out)

    def find(self, prefix):
        (found,) = [o for o in self.objects if label(o).startswith(prefix)]
        return found


def run(*command, stdin=b"", code=0, env=None, timeout=180, **options):
    """Runs a command and checks its exit code, unless `code` is None."""
    if isinstance(stdin, list):
        stdin = dump(stdin)
    process = subprocess.run(
        [str(word) for word in command],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        timeout=timeout,
        **options,
    )
    result = Result(process)
    assert code is None or result.code == code, result.err + result.out[-2000:]
    return result


def hookfilter(*arguments, **options):
    return run(BINARY, *arguments, **options)


def wrap_kubectl(tmp_path, script):
    """An environment whose kubectl runs `script` first. Its calls are listed in `calls`."""
    path = tmp_path / "kubectl"
    (tmp_path / "calls").write_text("")
    path.write_text(f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\n'
                    f'{script}\nexec {tool("kubectl")} "$@"\n')
    path.chmod(0o755)
    return {"KUBECTL": path}


def on_a_terminal(*arguments, typed=b"", **variables):
    """The exit code and the screen of a run whose stdin and stderr are its own terminal."""
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    with open(ours, "rb", buffering=0) as terminal, subprocess.Popen(
            ["setsid", "--ctty", "--wait", BINARY, *arguments], stdin=theirs, stderr=theirs,
            stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "xterm", **variables}) as process:
        os.close(theirs)
        screen = b""
        with contextlib.suppress(OSError):  # A terminal's output ends with EIO.
            while chunk := terminal.read(4096):
                screen += chunk
    return process.returncode, screen.decode()


def label(item):
    metadata = item["metadata"]
    return f"{item['kind']}/{metadata.get('name') or metadata['generateName']}"


def annotations(item):
    return item["metadata"].get("annotations") or {}


def wave(item):
    return int(annotations(item).get("hookfilter/wave", 0))


def planned_waves(chart, *flags):
    """The wave of each object, by its label in the input."""
    plan = hookfilter("plan", "--format=json", "--disable=immutable-job", *flags, stdin=chart).json
    return {f"{item['kind']}/{item['name']}": w["wave"]
            for w in plan["waves"] for item in w["objects"]}


def findings(chart, *flags):
    """The rule and the object of each warning or error, and whether it is repaired."""
    found = hookfilter("plan", "--format=json", *flags, stdin=chart).json["findings"]
    return {(f["rule"], f["object"], bool(f["repair"])) for f in found if f["severity"] != "note"}


def case(name):
    """The text of one of fixtures/needs, whose first lines give the right result."""
    return (FIXTURES / "needs" / f"{name}.yaml").read_text()


def loss(name):
    """The text of one of fixtures/loss, whose first lines give the right result."""
    return (FIXTURES / "loss" / f"{name}.yaml").read_text()


def phases_and_findings(text, *flags, like=None, lines=None):
    """The phase of each object of a plan, and its findings.

    With `like`, an earlier result, and `lines`, the input of that: only what concerns that input.
    """
    plan = hookfilter("plan", "--format=json", *flags, stdin=text).json
    phases = {(item["kind"], item["namespace"], item["name"], w["bundle"])
              for w in plan["waves"] + plan["deferred"] for item in w["objects"]}
    # One finding counts the foreign namespaces of the whole input.
    findings = {(f["line"], f["rule"], f["message"], f["repair"]) for f in plan["findings"]
                if f["rule"] != "foreign-namespace"}
    if like is None:
        return phases, findings
    known = {entry[:3] for entry in like[0]}
    return ({entry for entry in phases if entry[:3] in known},
            {entry for entry in findings if entry[0] <= lines.count("\n")})


def files_in(directory):
    """The content of each file below `directory`, by relative path."""
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in paths}


def recipe(page, marker):
    """The code block that follows `<!-- test: marker -->` in a page of the manual."""
    block = (ROOT / page).read_text().split(f"<!-- test: {marker} -->\n```")[1]
    return block.split("\n", 1)[1].split("```")[0]
