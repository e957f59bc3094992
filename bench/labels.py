#!/usr/bin/env python3
"""Scores the plans of real charts against labels that say which post tasks the workloads need.

    bench/labels.py DIRECTORY [BINARY]

DIRECTORY holds CHART.yaml for each chart, and LABELS.tsv with the columns chart, task and
workloads_need_it (yes, no or unclear). Exits with 1 if a goal is missed.
"""

import csv
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

MOST_LATE = 0
MOST_MOVED = 1
WORKLOADS = {"Deployment", "StatefulSet", "DaemonSet"}
EVENTS = ("install", "sync")


@dataclass(frozen=True)
class Task:
    label: str
    need: str
    helm_order: tuple[int, str]


def read_tasks(directory: Path) -> dict[str, list[Task]]:
    with open(directory / "LABELS.tsv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    charts: dict[str, list[Task]] = {}
    for chart in dict.fromkeys(row["chart"] for row in rows):
        weights = {}
        for item in yaml.load_all((directory / f"{chart}.yaml").read_bytes(), yaml.CBaseLoader):
            if item:
                marks = item["metadata"].get("annotations")
                weight = marks.get("helm.sh/hook-weight", 0) if isinstance(marks, dict) else 0
                weights[f"{item['kind']}/{item['metadata'].get('name')}"] = weight
        charts[chart] = [
            Task(row["task"], row["workloads_need_it"],
                 (int(weights[row["task"]]), row["task"].split("/")[1]))
            for row in rows if row["chart"] == chart]
    return charts


def labels_after_main(binary: str, path: Path, event: str) -> set[str]:
    command = [binary, "plan", "--format=json", "--disable=immutable-job", "-e", event, str(path)]
    plan = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    # A workload can go to the post phase to join its task, and main then ends there.
    labels: set[str] = set()
    for wave in plan["waves"]:
        kinds = {item["kind"] for item in wave["objects"] if item["role"] == "ordinary"}
        if wave["phase"] != "post" or kinds & WORKLOADS:
            labels.clear()
        else:
            labels |= {f"{item['kind']}/{item['name']}" for item in wave["objects"]}
    return labels


def score(binary: str, directory: Path, charts: dict[str, list[Task]], event: str) -> bool:
    needed = others = 0
    late, moved = [], []
    for chart, tasks in charts.items():
        after_main = labels_after_main(binary, directory / f"{chart}.yaml", event)
        last_needed = max((task.helm_order for task in tasks if task.need == "yes"), default=None)
        for task in tasks:
            if task.need == "yes":
                needed += 1
                late += [f"{chart} {task.label}"] if task.label in after_main else []
            elif task.need == "no" and (last_needed is None or task.helm_order > last_needed):
                others += 1
                moved += [] if task.label in after_main else [f"{chart} {task.label}"]
    print(f"{event}: {needed - len(late)} of {needed} needed tasks run in time, "
          f"and {len(moved)} of {others} others move")
    for title, names in (("late", late), ("moved", moved)):
        for name in names:
            print(f"  {title}: {name}")
    return len(late) <= MOST_LATE and len(moved) <= MOST_MOVED


def main(directory: str, binary: str = "hookfilter") -> int:
    charts = read_tasks(Path(directory))
    return int(not all([score(binary, Path(directory), charts, event) for event in EVENTS]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
