"""The last word: --needs, --role, --ignore, their annotations, and the user's rows of kinds."""

import random

import pytest

from generated import SEEDS, any_chart
from objects import (CLEANED, POST, PRE, account, claim, config_map, deployment, job, make,
                     namespace)
from oracle import consumer_of, events, is_taken, kapp_precedes, original_label
from support import ARGO, annotations, findings, hookfilter, label, load, planned_waves, recipe

ROWS = recipe("docs/kinds.md", "rows")


def needing(text):
    return {"notes": {"hookfilter/needs": text}}


def test_a_flag_a_config_key_and_an_annotation_say_the_same(tmp_path):
    def chart(**notes):
        return [deployment("store"), deployment(notes=notes.get("web")),
                job("app-init", POST, notes=notes.get("task")), job("seed", notes=notes.get("job"))]
    (tmp_path / "c.yaml").write_text("needs: [Deployment/web=Deployment/store]\n"
                                     "role: Job/seed=task\nignore: [Job/app-init=wait-deadlock]\n")
    results = [
        (chart(), "--needs=Deployment/web=Deployment/store", "--role=Job/seed=task",
         "--ignore=Job/app-init=wait-deadlock"),
        (chart(), "--config", tmp_path / "c.yaml"),
        (chart(web={"hookfilter/needs": " Deployment/store, "}, job={"hookfilter/role": "task"},
               task={"hookfilter/ignore": "job-ttl, wait-deadlock"}),)]
    for text, *flags in results:
        assert planned_waves(text, "-t", "argocd", *flags) == {
            "Deployment/store": -1, "Deployment/web": 0, "Job/seed": 0, "Job/app-init": 1}
        assert findings(text, "-t", "argocd", *flags) == {("early-prune", "Deployment/store", True)}


def test_the_flag_beats_the_annotation():
    chart = [deployment("a"), deployment("b"), deployment(**needing("Deployment/a")),
             config_map("c", PRE, notes={"hookfilter/role": "durable"})]
    flags = ["--needs=Deployment/web=Deployment/b", "--role=ConfigMap/c=support"]
    waves = planned_waves(chart, *flags)
    assert waves["Deployment/b"] < waves["Deployment/a"] == 0
    result = hookfilter("-t", "argocd", *flags, stdin=chart)
    assert ARGO + "hook" in annotations(result.find("ConfigMap/c"))


def test_a_needed_post_task_goes_ahead_with_all_that_precedes_it():
    chart = [job("create", POST, weight=1), job("seed", POST, weight=2, account="a"), account("a"),
             job("report", POST, weight=3), deployment(**needing("Job/seed"))]
    for flags in (["-e", "sync"], ["-t", "argocd"], ["-t", "apply"], ["-t", "cso"]):
        waves = planned_waves(chart, *flags)
        assert waves["Job/create"] <= waves["Job/seed"] < waves["Deployment/web"] == 0
        assert waves["ServiceAccount/a"] < waves["Job/seed"] and waves["Job/report"] > 0
    result = hookfilter("-e", "sync", stdin=chart)
    assert result.find("Job/seed-") and "hookfilter/needs" not in result.out
    assert hookfilter("-e", "sync", stdin=result.raw).out == result.out


def test_what_makes_no_pods_goes_later_instead():
    chart = [deployment(), job("seed", POST), job("z", POST),
             make("example.com/v1", "Ant", "queen", **needing("Job/seed"))]
    assert planned_waves(chart) == {"Deployment/web": 0, "Job/seed": 1, "Ant/queen": 2, "Job/z": 3}


def test_a_need_beats_a_rule():
    for waiter in (deployment(), deployment(init=["job", "app-init"])):
        chart = [waiter, job("app-init", POST, **needing("Deployment/web"))]
        assert planned_waves(chart) == {"Deployment/web": 0, "Job/app-init": 1}


def test_a_need_that_makes_a_task_hang_is_not_called_repaired():
    chart = [job("seed", PRE, config="c"), config_map("c", **needing("Job/seed"))]
    assert findings(chart) == {("late-dependency", "Job/seed", False)}


def test_helm_gets_a_lower_weight_or_a_warning():
    chart = [job("a", PRE, **needing("Job/b")), job("b", PRE)]
    result = hookfilter("-t", "helm", "--strict", stdin=chart)
    assert annotations(result.find("Job/b"))["helm.sh/hook-weight"] == "-1"
    chart = [deployment("store"), job("a", PRE, **needing("Deployment/store"))]
    assert findings(chart, "-t", "helm") == {("unmet-need", "Job/a", False)}


def test_the_operator_waits_for_what_is_needed(tmp_path):
    chart = [deployment("store"), deployment(**needing("Deployment/store"))]
    hookfilter("split", "--layout=cso", "--strict", "-o", tmp_path, stdin=chart)
    (config,) = load((tmp_path / "clusteraddon.yaml").read_text())
    (wait,) = [step["waitForPostCondition"] for step in config["addonStages"][
        "AfterControlPlaneInitialized"] if "waitForPostCondition" in step]
    assert wait["objects"][0]["name"] == "store" and "availableReplicas" in wait["conditions"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_need_is_met_or_reported(seed):
    rng = random.Random(seed)
    chart = any_chart(rng)
    taken = [item for item in chart if is_taken(item, "sync")]
    picked = list(map(label, rng.sample(taken, min(4, len(taken)))))
    pairs = [(a, b) for a, b in zip(picked, picked[1:]) if rng.random() < 0.8]
    flags = [f"--needs={then}={first}" for first, then in pairs]
    for target in ("plain", "argocd", "kapp"):
        result = hookfilter("-t", target, "-e", "sync", *flags, stdin=chart)
        found = {original_label(item): item for item in result.objects}
        assert set(found) >= set(map(label, taken))
        precedes = kapp_precedes if target == "kapp" else consumer_of(target, result.objects)[1]
        for first, then in pairs:
            assert precedes(found[first], found[then]) or any(
                words in result.err for words in ("[unmet-need]", f"waits for {then}, which waits"))
    for flag in ("-thelm", "-tcso", "-tapply"):
        hookfilter("plan", flag, *flags, stdin=chart)
    hookfilter("-thelm", *flags, stdin=chart)


@pytest.mark.parametrize("objects, flags, message", [
    ([job("a", PRE, **needing("Job/b")), job("b", PRE, **needing("Job/a"))], [],
     "the needs form a cycle: Job/a needs Job/b, which needs Job/a"),
    ([job("a", PRE), job("b", PRE, **needing("Job/a"))], ["--needs=Job/a=Job/b"], "form a cycle"),
    ([job("a", PRE)], ["--needs=Job/a=Job/a"], "--needs: for Job/a at <stdin>:2: the needs form"),
    ([job("a", PRE, **needing("Job/b"))], [],
     "<stdin>:2: the annotation hookfilter/needs of Job/a: Job/b is not in the input"),
    ([job("a", PRE, **needing("b"))], [], "'b' must have the form Kind/name"),
    ([job("a", PRE), job("b", ns="x"), job("b", ns="y")], ["--needs=Job/a=Job/b", "-n", "z"],
     "several namespaces have Job/b"),
    ([job("a", PRE, **needing("Job/b")), job("b", PRE)], ["--move=Job/b=post"], "too late"),
    ([job("a", notes={"hookfilter/role": "boss"})], [],
     "<stdin>:2: the annotation hookfilter/role of Job/a: 'boss' is no role"),
    ([job("a")], ["--role=Job/a=boss"], "--role: 'boss' is no role"),
    ([deployment()], ["--role=.*=task"], "a Deployment does not run to completion"),
    ([claim("c")], ["--role=.*=support"], "it holds data"),
    ([namespace("n", PRE)], ["--role=.*=support"], "it holds data"),
    ([job("a", notes={"hookfilter/ignore": "ttl"})], [], "'ttl' is no rule"),
    ([job("a")], ["--ignore=job-ttl"], "must have the form REGEX=RULE"),
])
def test_a_wrong_hint_is_a_located_error(objects, flags, message):
    result = hookfilter(*flags, stdin=objects, code=2)
    assert result.out == "" and message in result.err


def test_a_wildcard_does_not_make_an_object_need_itself():
    chart = [deployment("store"), deployment()]
    assert planned_waves(chart, "--needs=Deployment/.*=Deployment/store")["Deployment/store"] == -1


def test_a_pattern_can_start_with_a_namespace():
    chart = [job("a", PRE, ns="one"), job("a", PRE, ns="two"), job("a", PRE),
             make("rbac.authorization.k8s.io/v1", "ClusterRole", "system:a")]

    def left(pattern):
        result = hookfilter("-n", "own", f"--move={pattern}=drop", stdin=chart)
        return sorted(item["metadata"].get("namespace", item["kind"]) for item in result.objects)
    assert left("one:Job/a") == ["ClusterRole", "own", "two"]
    assert left("own:.*") == ["ClusterRole", "one", "two"]
    assert left("ClusterRole/system:a") == ["one", "own", "two"]
    result = hookfilter("--needs=one:Job/a=two:Job/a", stdin=chart[:2])
    assert [item["metadata"]["namespace"] for item in result.objects] == ["two", "one"]


def test_each_role_has_its_lifetime():
    def marks(role, item, target="argocd"):
        return annotations(hookfilter("-t", target, f"--role=.*={role}", stdin=[item]).objects[0])
    kept = "Prune=false,Delete=false"
    assert marks("durable", account("a", PRE, policy=CLEANED))[ARGO + "sync-options"] == (
        "Prune=false")
    assert marks("durable", config_map("c"))[ARGO + "sync-options"] == kept
    assert marks("durable", config_map("c"), "helm") == {"helm.sh/resource-policy": "keep"}
    assert marks("support", config_map("c", PRE))[ARGO + "hook"] == "PreSync"
    assert marks("task", make("example.com/v1", "Backup", "b", POST))[ARGO + "hook"] == "PostSync"
    for target in ("plain", "argocd", "helm"):
        assert marks("ordinary", job("a", POST, weight=1), target) == {}
    assert marks("ordinary", job("a", notes={ARGO + "hook": "PreSync"})) == {}


def test_a_delete_hook_is_made_ordinary_only_by_name():
    chart = [job("uninstall", "pre-delete"), job("a", PRE)]
    assert hookfilter("--role=Job/.*=ordinary", stdin=chart).labels == ["Job/a"]
    assert len(hookfilter("--role=Job/uninstall=ordinary", stdin=chart).labels) == 2


def test_a_job_that_was_made_a_task_still_goes_with_its_release():
    assert planned_waves([job("seed")], "-e", "delete", "--role=.*=task") == {"Job/seed": 0}


def test_ignore_spares_one_object():
    chart = [job("a", PRE, ttl=0), job("b", PRE, ttl=0)]
    result = hookfilter("-t", "kapp", "--ignore=Job/a=job-ttl", stdin=chart)
    assert ["ttlSecondsAfterFinished" in item["spec"] for item in result.objects] == [True, False]
    assert "Job/a" not in result.err


def test_the_config_file_adds_kinds(tmp_path):
    (tmp_path / "c.yaml").write_text(ROWS)
    chart = [make("example.com/v1", "Locker", "l", spec={"sources": [{"name": "c"}]}),
             config_map("c"), config_map("unused"), account("a"), job("seed", PRE, secret="l-key"),
             make("example.com/v1", "Backup", "b", PRE, weight=1,
                  spec={"pod": {"serviceAccountName": "a"}})]
    waves = planned_waves(chart, "--config", tmp_path / "c.yaml")
    assert waves["ConfigMap/c"] <= waves["Locker/l"] < waves["Job/seed"] < waves["ServiceAccount/a"]
    assert waves["ServiceAccount/a"] < waves["Backup/b"] < waves["ConfigMap/unused"]
    backup = hookfilter("-t", "argocd", "--config", tmp_path / "c.yaml", stdin=chart).find("Backup")
    assert ARGO + "hook" in annotations(backup) and not events(backup)


@pytest.mark.parametrize("old, new, message", [
    ("provides", "provide", "c.yaml:2: kinds: unknown key 'provide'; did you mean 'provides'?"),
    ("|metadata.name}", "", "c.yaml:2: kinds: provides must look like"),
    ("    kind: Backup\n", "", "c.yaml:6: kinds: a row needs one kind"),
    ("=Done", "=' || true", "c.yaml:6: kinds: done must look like"),
    ("task: true", "task: often", "'often' is not true or false")])
def test_a_wrong_row_is_a_located_error(old, new, message, tmp_path):
    (tmp_path / "c.yaml").write_text(ROWS.replace(old, new))
    assert message in hookfilter("--config", tmp_path / "c.yaml", stdin=[job("a")], code=2).err
