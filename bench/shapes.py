"""Inputs of any size whose cost could grow faster than that size."""

from collections.abc import Callable
from dataclasses import dataclass

import objects
from objects import POST, PRE
from support import dump


@dataclass(frozen=True)
class Shape:
    title: str
    text: Callable[[int], str]
    sizes: tuple[int, int]
    words: tuple[str, ...] = ()  # {out} stands for a scratch directory.
    refusal: str = ""  # A part of the error, if both sizes are past a limit.


def numbered(group: list[dict[str, object]], count: int) -> str:
    """`count` copies of `group`, each with its number in place of the word NUMBER."""
    text = dump(group)
    return "".join(text.replace("NUMBER", str(number)) for number in range(count))


def small_objects(count: int) -> str:
    """A tenth are tasks, and each uses a ServiceAccount and a ConfigMap among the others."""
    def group(hook: str, name: str) -> list[dict[str, object]]:
        return [objects.job(f"job-{name}", hook, account=name, config=f"{name}-0"),
                objects.account(name), *(objects.config_map(f"{name}-{i}") for i in range(8))]
    return numbered(group(PRE, "a-NUMBER") + group(POST, "b-NUMBER"), count // 20)


def one_account(count: int) -> str:
    """A pre task uses the account too, so every binding has to move ahead of it."""
    once = [objects.account("shared"), objects.job("first", PRE, account="shared")]
    return dump(once) + numbered([objects.deployment("web-NUMBER", account="shared"),
                                  objects.binding("grant-NUMBER", "shared")], count)


def weights(count: int) -> str:
    text = dump([objects.config_map("hook-NUMBER", PRE, weight="1234567")])
    return "".join(text.replace("NUMBER", str(i)).replace("1234567", str(i)) for i in range(count))


def one_generate_name(count: int) -> str:
    return numbered([objects.job("task-", PRE)], count)


def awaited_tasks(count: int) -> str:
    """Each task moves to main, where they form one chain."""
    return numbered([objects.job("task-NUMBER", POST),
                     objects.deployment("web-NUMBER", init=["job", "task-NUMBER"])], count)


def called_databases(count: int) -> str:
    """Each pre task brings its own database ahead, and all share one ConfigMap."""
    return dump([objects.config_map("shared")]) + numbered(
        [objects.job("migrate-NUMBER", PRE, env={"DB_HOST": "db-NUMBER"}, config="shared"),
         objects.service("db-NUMBER", 5432), objects.deployment("db-NUMBER")], count)


def served_resources(count: int) -> str:
    """One webhook has to accept them all, and each is said to need the same task."""
    once = [objects.service("op"), objects.deployment("op"), objects.webhook("op", "ants"),
            objects.job("seed", POST)]
    return dump(once) + numbered([objects.make("example.com/v1", "Ant", "ant-NUMBER",
                                               notes={"hookfilter/needs": "Job/seed"})], count)


def many_webhooks(count: int) -> str:
    """Each webhook has to accept each resource."""
    hook = objects.webhook("op", "ants")
    hook["metadata"]["name"] = "check-NUMBER"
    return dump([objects.service("op"), objects.deployment("op")]) + numbered(
        [hook, objects.make("example.com/v1", "Ant", "ant-NUMBER")], count)


def lists_with_aliases(count: int) -> str:
    """Each document stays below the limit on aliases, and two together exceed it."""
    levels = "".join(f"l{i}: &l{i} {{kind: List, items: [{f'*l{i - 1}, ' * 8}]}}\n"
                     for i in range(1, 6))
    return count * ("---\nl0: &l0 {apiVersion: v1, kind: Secret, metadata: {name: s}}\n"
                    f"{levels}kind: List\nitems: [*l5]\n")


SHAPES = [
    Shape("small objects, filter", small_objects, (10_000, 100_000)),
    Shape("small objects, plan", small_objects, (10_000, 100_000), ("plan",)),
    Shape("small objects, lint", small_objects, (10_000, 100_000), ("lint",)),
    Shape("workloads and bindings on one ServiceAccount", one_account, (1_000, 10_000)),
    Shape("tasks that workloads wait for", awaited_tasks, (1_000, 10_000)),
    Shape("tasks that call a database each", called_databases, (1_000, 10_000)),
    Shape("resources behind one webhook", served_resources, (1_000, 10_000)),
    Shape("webhooks over as many resources", many_webhooks, (1_000, 10_000)),
    Shape("weights, kapp", weights, (10, 100), ("-t", "kapp")),
    Shape("weights, kapp", weights, (600, 6_000), ("-t", "kapp"), "the limit for kapp"),
    Shape("tasks with one generateName, Flux layout", one_generate_name, (300, 3_000),
          ("split", "--layout=flux", "--dry-run", "-o", "{out}")),
    Shape("Lists with aliases", lists_with_aliases, (25, 250), (), "a million nodes"),
]
