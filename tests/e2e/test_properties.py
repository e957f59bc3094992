"""The promises of the design, on generated charts in varied styles. HOOKFILTER_SEEDS runs more."""

import random
import re

import pytest

from generated import SEEDS, any_chart
from oracle import (CONSUMERS, OURS, argo_moment, bare, events, helm_order, is_taken, is_task,
                    kapp_moments, late_needs, original_label, without_ttl)
from styles import ENCODINGS, STYLES
from support import annotations, dump, files_in, hookfilter, label, load, wave

PASSWORD = "hunter2-one"


def case(seed, linked=True):
    rng = random.Random(seed)
    chart = any_chart(rng, linked)
    text = rng.choice(list(STYLES.values()))(chart)
    return rng, chart, rng.choice(list(ENCODINGS.values()))(text)


def test_most_generated_charts_need_a_task_moved():
    repaired = ["[wait-deadlock]" in hookfilter(stdin=case(seed)[1]).err for seed in range(25)]
    assert sum(repaired) > len(repaired) / 2


def check_values(chart, output):
    """Each object has the values of the input, apart from what the rules and targets may change."""
    def comparable(item):
        kept = ("helm.sh/resource-policy",) if item["kind"] == "PersistentVolumeClaim" else ()
        item = bare(item, OURS + CONSUMERS + kept)
        item["metadata"].pop("name")
        return without_ttl(item) if item["kind"] == "Job" else item
    inputs = {label(item): item for item in chart}
    for item in load(re.sub(r"(?m)^( *- db-migrate)-[0-9a-f]{8}$", r"\1", dump(output))):
        assert comparable(item) == comparable(inputs[original_label(item)])


def never_deployed(chart):
    return {label(item) for item in chart
            if not any(is_taken(item, event) for event in ("sync", "rollback"))}


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp", "helm"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_stream_keeps_the_promises(seed, target):
    rng, chart, text = case(seed)
    flags = ["-t", target, "-e", rng.choice(["install", "upgrade", "rollback", "sync"])]
    plan = hookfilter("plan", "--format=json", *flags, stdin=text)
    result = hookfilter("-v", *flags, stdin=text, code=None)
    assert PASSWORD not in result.err + plan.out
    if any(finding["severity"] == "error" for finding in plan.json["findings"]):
        assert (result.code, result.out) == (1, "")
        return
    output = result.objects
    assert result.code == 0
    check_values(chart, output)

    written = {original_label(item) for item in output}
    omitted = {f"{item['kind']}/{item['name']}" for item in plan.json["omitted"]}
    assert written | omitted == {label(item) for item in chart} and not written & omitted
    for item in output:
        if label(item) in never_deployed(chart):
            assert target in ("helm", "argocd")
            assert events(item) if target == "helm" else argo_moment(item) is None

    assert hookfilter("--threads=3", *flags, stdin=text).out == result.out
    assert hookfilter(*flags, "--allow-empty", stdin=result.raw).out == result.out
    assert hookfilter(*flags, stdin=chart).objects == output
    if target == "helm":
        return
    assert len(written) == len(output) and not any(events(item) for item in output)
    moment = {"plain": wave, "argocd": argo_moment}.get(target) or kapp_moments(output)
    assert late_needs(output, moment, flags[-1]) == []

    shuffled = rng.sample(output, len(output))
    restored = hookfilter(*flags, "--allow-empty", stdin=shuffled).objects
    assert [(wave(o), o["kind"]) for o in restored] == [(wave(o), o["kind"]) for o in output]


@pytest.mark.parametrize("seed", SEEDS)
def test_with_no_repair_due_tasks_keep_helms_order_and_ordinary_objects_their_bytes(seed):
    _, chart, text = case(seed, linked=False)
    tasks = [item for item in hookfilter(stdin=text).objects if is_task(item)]
    pre = [t for t in helm_order(filter(is_task, chart)) if "pre-install" in events(t)]
    post = [t for t in helm_order(filter(is_task, chart)) if "post-install" in events(t)]
    assert list(map(label, tasks)) == [label(t) for t in pre + [t for t in post if t not in pre]]
    assert len(set(map(wave, tasks))) == len(tasks)

    for style in ("commented", "flow", "quoted", "anchored"):
        output = hookfilter("--disable=repeated-key", stdin=STYLES[style](chart)).out
        for item in chart:
            if not events(item) and item["kind"] not in ("Namespace", "CustomResourceDefinition"):
                assert STYLES[style]([item]).removeprefix("---").lstrip() in output


@pytest.mark.parametrize("layout", ["bundles", "flux", "cso", "chart"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_directory_keeps_the_promises(seed, layout, tmp_path):
    _, chart, text = case(seed)
    flags = ["split", "--layout", layout, "--slots=6", "-o"]
    result = hookfilter(*flags, tmp_path / "a", stdin=text)
    files = files_in(tmp_path / "a")
    hookfilter(*flags, tmp_path / "b", "--threads=3", stdin=text)
    assert files_in(tmp_path / "b") == files
    assert hookfilter(*flags, tmp_path / "a", "--dry-run", stdin=text).out.startswith("nothing")

    written = {}
    for path, content in files.items():
        for item in load(content) if not path.startswith(".") else []:
            if item.get("kind", "Kustomization") != "Kustomization":
                check_values(chart, [item])
                written[original_label(item)] = path
                is_inert = path.endswith(".hook") or "helm.sh/hook" in annotations(item)
                assert is_inert or label(item) not in never_deployed(chart)
    assert PASSWORD not in result.err + result.out
    for item in chart:
        assert label(item) in written or (layout in ("flux", "cso") and label(item) in result.err)

    hookfilter(*flags, tmp_path / "a", stdin=STYLES["block"](chart) + "]", code=2)
    assert files_in(tmp_path / "a") == files
