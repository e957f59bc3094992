"""Prints each figure beside its goal, and exits with 1 if one is missed. Run by bench/run.sh."""

import itertools
import os
import random
import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from control_plane import ControlPlane
from objects import account, config_map, deployment, service
from shapes import SHAPES
from support import BINARY, CHARTS, CORPUS, dump, run, tool, wrap_kubectl

Command = Sequence[str | Path]
Row = tuple[str, str, bool]

YQ_FILTER = 'select(.metadata.annotations["helm.sh/hook"] == null)'
LARGE = Path(CORPUS) / "kube-prometheus-stack-crds.yaml"
SMALL = Path(CORPUS) / "ingress-nginx.yaml"


def seconds_of(*pipeline: Command, codes: Sequence[int] = (0,)) -> float:
    """The wall time of processes that are piped together. The last one's output is dropped."""
    start = time.perf_counter()
    source = os.open(os.devnull, os.O_RDONLY)
    children = {}
    for index, command in enumerate(pipeline, 1):
        words = [str(word) for word in command]
        is_last = index == len(pipeline)
        following, sink = (-1, os.open(os.devnull, os.O_WRONLY)) if is_last else os.pipe()
        streams = [(os.POSIX_SPAWN_DUP2, source, 0), (os.POSIX_SPAWN_DUP2, sink, 1),
                   (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        children[os.posix_spawnp(words[0], words, os.environ, file_actions=streams)] = words
        os.close(source)
        os.close(sink)
        source = following
    for child, words in children.items():
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) not in codes:
            sys.exit(f"failed: {' '.join(words)}")
    return time.perf_counter() - start


def medians(rounds: int, *pipelines: Sequence[Command], codes: Sequence[int] = (0,)) -> list[float]:
    """The pipelines take turns, so that a busy moment slows them all. The first round warms up."""
    times = [[seconds_of(*pipeline, codes=codes) for pipeline in pipelines]
             for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:])]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


def in_a_pipe(path: Path, *command: str | Path) -> list[Command]:
    """`cat PATH | COMMAND | cat`. yq takes /dev/null for a terminal, and colours what it writes."""
    return [["cat", path], command, ["cat"]]


def against_yq(_: Path) -> list[Row]:
    rows = []
    for path, rounds, goal in ((LARGE, 25, 12), (SMALL, 200, 3)):
        ours, yq, cat = medians(rounds, in_a_pipe(path, BINARY),
                                in_a_pipe(path, tool("yq"), YQ_FILTER), in_a_pipe(path, "cat"))
        rows.append((f"{path.name} in a pipe: {ms(ours)}; yq {ms(yq)}, cat {ms(cat)}",
                     f"{yq / ours:.1f} times as fast as yq (goal: {goal})", yq / ours >= goal))
    return rows


def scale(work: Path) -> list[Row]:
    rows = []
    for shape in SHAPES:
        commands: list[Command] = []
        for size in shape.sizes:
            path = work / f"{size}.yaml"
            path.write_text(shape.text(size))
            words = [word.format(out=work / "out") for word in shape.words]
            commands.append([BINARY, *words, path])
        codes = (2,) if shape.refusal else (0, 1)
        few, many = medians(15, *([command] for command in commands), codes=codes)
        small, large = (run("/usr/bin/time", "-qf", "%M", *command, code=None)
                        for command in commands)
        least, most = (int(result.err.split()[-1]) * 1024 / 1e6 for result in (small, large))
        rows.append((f"{shape.title}{', refused' if shape.refusal else ''}: "
                     f"{shape.sizes[0]:,} in {ms(few)} and {least:.0f} MB, "
                     f"{shape.sizes[1]:,} in {ms(many)} and {most:.0f} MB",
                     f"{many / few:.1f} times as long and {most / least:.1f} times the memory "
                     "(goal: at most 12)",
                     shape.refusal in large.err and max(many / few, most / least) <= 12))
    return rows


def generated(work: Path) -> list[Row]:
    words = random.Random(0)
    commands: list[Command] = []
    for count in (1000, 10000):
        first, second = (work / f"{count}-{number}.yaml" for number in (1, 2))
        for path in (work / f"{count}.yaml", first, second):
            path.write_text(dump([deployment(env={
                f"V{n}": "".join(words.choices(string.ascii_letters, k=20))
                for n in range(count)})]))
        commands.append([BINARY, first, "--keep-generated", second, "-o", work / f"{count}.yaml"])
    few, many = medians(7, *([command] for command in commands))
    return [(f"generated values, without Helm's time: 1,000 in {ms(few)}, 10,000 in {ms(many)}",
             f"{many / few:.1f} times as long (goal: at most 12)", many / few <= 12)]


def memory(work: Path) -> list[Row]:
    crds = [text for text in LARGE.read_text().split("\n---\n")
            if "\nkind: CustomResourceDefinition\n" in text]
    path = work / "crds.yaml"
    with open(path, "w") as file:
        while file.tell() < 55e6:
            for text in crds:
                file.write("---\n" + text.replace("\n  name: ", f"\n  name: n{file.tell()}") + "\n")
    size = path.stat().st_size / 1e6
    rows = []
    scripts = {"a file": '$0 -f %M "$1" -q "$2"', "a pipe": 'cat "$2" | $0 -f %M "$1" -q'}
    for how, script in scripts.items():
        report = run("bash", "-c", script + " >/dev/null", "/usr/bin/time", BINARY, path).err
        peak = int(report) * 1024 / 1e6
        rows.append((f"{size:.0f} MB of CRDs from {how}",
                     f"{peak:.0f} MB at the peak (goal: at most {2 * size + 20:.0f})",
                     peak <= 2 * size + 20))
    return rows


def limits(work: Path) -> list[Row]:
    (work / "deep").write_text("a: " + "[" * 1_000_000)
    (work / "aliases").write_text("a0: &a0 x\n" + "".join(
        f"a{i}: &a{i} [{f'*a{i - 1}, ' * 10}]\n" for i in range(1, 20)))
    rows = []
    for cause, source in (("512 MiB", "cat /dev/zero"), ("500 levels", 'cat "$1/deep"'),
                          ("a million nodes", 'cat "$1/aliases"')):
        command = ["bash", "-c", f'ulimit -v 1464843; {source} | "$0"', BINARY, work]
        is_refused = cause in run(*command, code=2).err
        (elapsed,) = medians(3, [command], codes=(2,))
        rows.append((f"over the limit of {cause}, with 1.5 GB of address space",
                     f"refused in {ms(elapsed)} (goal: 2 s)", is_refused and elapsed <= 2))
    return rows


def many_objects(work: Path) -> Path:
    """A chart of 50 services, each with a ServiceAccount, a ConfigMap and a Deployment."""
    chart = work / "many-objects"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: many-objects, version: 1.0.0}")
    for name in (f"part-{number}" for number in range(50)):
        workload = deployment(name)
        workload["spec"]["replicas"] = 0  # Or the Pods of one round would slow down the next.
        (chart / f"templates/{name}.yaml").write_text(
            dump([account(name), config_map(name), service(name), workload]))
    return chart


def against_helm(work: Path) -> list[Row]:
    rows = []
    with ControlPlane(work) as cluster:
        os.environ.update(KUBECONFIG=str(cluster.kubeconfig), HOME=str(work),
                          KUBECTL=str(wrap_kubectl(work, "")["KUBECTL"]))
        for chart, helm in itertools.product((CHARTS / "every-policy", many_objects(work)),
                                             ("helm3", "helm4")):
            os.environ["HELM_BIN"] = str(tool(helm))
            commands: list[Command] = [[BINARY, "apply", "--release=app", "--chart", chart, "-n"],
                                       [tool(helm), "install", "app", chart, "-n"]]
            times = []
            for _ in range(8):
                (work / "calls").write_text("")
                times.append([seconds_of([*command, cluster.namespace()]) for command in commands])
            ours, theirs = (statistics.median(column) for column in zip(*times[1:]))
            starts = len((work / "calls").read_text().splitlines())
            rows.append((f"{chart.name} with {helm}: apply --chart {ms(ours)}, and {starts} starts "
                         f"of kubectl; helm install {ms(theirs)}",
                         f"{ours / theirs:.2f} times Helm (goal: at most 1, and 3 starts)",
                         ours <= theirs and starts <= 3))
    return rows


MEASURES: dict[str, Callable[[Path], list[Row]]] = {
    "filter": against_yq, "scale": scale, "memory": memory, "limits": limits,
    "generated": generated, "apply": against_helm}


def main(names: list[str]) -> int:
    missed = 0
    for name in names or MEASURES:
        with tempfile.TemporaryDirectory() as work:
            for figures, result, is_met in MEASURES[name](Path(work)):
                print(f"{figures}\n  {'met' if is_met else 'MISSED'}: {result}", flush=True)
                missed += not is_met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
