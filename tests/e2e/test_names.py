"""The names of tasks, and the mentions that follow them."""

import pytest

from models.cso import INSTALL, UPGRADE, read_cso
from objects import POST, PRE, account, config_map, deployment, job, make, role, service
from oracle import events, pod_of
from support import FIXTURES, dump, findings, hookfilter, label, load, loss, run, tool

SCRIPT = "#!/bin/sh\nset -e\n%s\necho done\n"


def init(*words, **options):
    return deployment(init=list(words), **options)


def rule(*resources):
    return role("r", rules=[{"apiGroups": ["batch"], "resources": list(resources),
                             "resourceNames": ["@"], "verbs": ["get"]}])


def chart_with(name, *others):
    """A task for sync, and `others` with its name in place of each @."""
    text = dump([job(name, PRE), *others])
    return load(text.replace("'@'", name).replace("@", name))


@pytest.mark.parametrize("name", ["migrate", "app-migrate"])
@pytest.mark.parametrize("speaker", [
    init("job", "@"),
    init("job-wr", "@"),
    init("kubectl", "wait", "job", "-n", "app", "@"),
    init("sh", "-c", "kubectl wait --for=condition=complete job/@ && kubectl logs jobs.batch/@"),
    init("--job-name=@"),
    init("wait", "--job", "@"),
    init("sh", "-c", 'NAME=@; kubectl wait "job/$NAME"'),
    deployment(env={"DEPENDENCY_JOBS_JSON": '[{"name": "@"}]'}),
    deployment(args=["sh", "-c", "kubectl get pods -l job-name=@"]),
    deployment(args=["curl", "https://api/apis/batch/v1/namespaces/app/jobs/@"]),
    deployment(env={"WAIT_FOR_JOBS": "other,@"}),
    deployment(args=["sh", "-c", 'kubectl wait "job/$TARGET"'], env={"TARGET": "@"}),
    config_map("c", value=SCRIPT % "until kubectl get job @; do sleep 1; done"),
    rule("jobs", "jobs/status"),
    make("v1", "Service", "s", spec={"selector": {"batch.kubernetes.io/job-name": "@"}}),
], ids=lambda item: str(item)[-70:])
def test_a_sure_mention_follows_the_new_name(name, speaker):
    result = hookfilter("-e", "sync", "--strict", stdin=chart_with(name, speaker))
    new_name = result.find("Job/")["metadata"]["name"]
    assert new_name != name and result.find(label(speaker)) == chart_with(new_name, speaker)[1]


@pytest.mark.parametrize("name, speaker", [
    ("migrate", deployment(args=["manage.py", "@"])),
    ("migrate", init("sh", "-c", "until python manage.py @ --check; do sleep 1; done")),
    ("migrate", deployment(env={"MODE": "@", "DIR": "/srv/jobs/@", "TABLE": "job_@"})),
    ("migrate", config_map("c", value=SCRIPT % "rake db:@  # We @ here.")),
    ("db-migrate", init("npm", "run", "@")),
    ("db-migrate", deployment(args=["@"], env={"LOG_TAG": "@"})),
    ("db-migrate", deployment(args=["kubectl", "get", "cronjob/@"])),
    ("db-migrate", rule("configmaps")),
    ("db-migrate", deployment(account="@")),
    ("db-migrate", init("sh", "-c", "kubectl wait --for=condition=complete job -l app=@")),
    ("db-migrate", init("kubectl", "get", "jobs", "--selector=tier=db,app=@")),
    ("db-migrate", init("job", "-lapp.kubernetes.io/name=@")),
    ("db-migrate", init("sh", "-c", "kubectl get job -l 'app in (a, @)'")),
    ("db-migrate", init("curl", "https://api/apis/batch/v1/jobs?labelSelector=app%3D@")),
    ("db-migrate", deployment(env={"JOB_SELECTOR": "app=@"})),
    ("db-migrate", init("sh", "-c", "kubectl get jobs; kubectl get secret @")),
    ("db-migrate", init("sh", "-c", "kubectl logs job/other -c @")),
    ("db-job", make("policy/v1", "PodDisruptionBudget", "p", spec={"selector": {
        "matchExpressions": [{"key": "app", "operator": "In", "values": ["@"]}]}})),
])
def test_a_word_that_only_equals_the_name_is_no_mention(name, speaker):
    chart = chart_with(name, speaker)
    result = hookfilter("-e", "sync", "--strict", stdin=chart)
    assert result.find(f"Job/{name}-") and result.find(label(speaker)) == chart[1]


@pytest.mark.parametrize("name, others", [
    ("migrate", [init("wait.sh", "@")]),
    ("migrate", [deployment(env={"JOB_TYPE": "@"})]),
    ("app-seed", [init("sh", "-c", "poll --retries 3 @")]),
    ("app-seed", [deployment(env={"JOB_QUEUE": "@"})]),
    ("app-seed", [deployment(args=["run-jobs", "--queue", "@"])]),
    ("app-seed", [deployment(args=["worker", "--job-queue=@"])]),
    ("app-seed", [config_map("c", value="jobs:\n  queue: @\n")]),
    ("app-seed", [rule("jobs", "services"), service("@")]),
    ("app-seed", [job("ordinary", args=["job", "@"])]),
    ("app-seed", [config_map("c", value="job/@", immutable=True)]),
])
def test_a_doubtful_mention_or_one_that_cannot_change_keeps_the_name(name, others):
    chart = chart_with(name, *others)
    assert ("immutable-job", f"Job/{name}", False) in findings(chart, "-e", "sync")
    assert ("immutable-job", f"Job/{name}", True) in findings(
        chart, "-e", "sync", f"--ignore={label(others[0])}=immutable-job")


def test_a_selector_and_a_queue_that_are_named_like_the_task_stay():
    chart = loss("rename-selector")
    assert hookfilter("-e", "sync", stdin=chart).find("Deployment/") == load(chart)[1]


def test_a_mention_in_another_namespace_counts_only_if_it_names_that_of_the_task():
    task = job("app-seed", PRE, ns="a")
    assert ("immutable-job", "Job/app-seed", False) in findings(
        [task, init("job", "app-seed", "-n", "a", ns="b")], "-e", "sync")
    unrelated = init("job", "app-seed", ns="b")
    result = hookfilter("-e", "sync", stdin=[task, unrelated])
    assert result.find("Job/app-seed-") and result.find("Deployment/") == unrelated


def test_one_script_can_mention_several_tasks_and_a_task_changes_with_those_that_it_mentions():
    def output(image):
        return hookfilter("-e", "sync", "--strict", stdin=[
            job("a-one", PRE, args=["kubectl", "delete", "job/b-two"]),
            job("b-two", PRE, image=image),
            config_map("c", value=SCRIPT % "kubectl wait job/b-two job/a-one")])
    first, second = output("app:1"), output("app:2")
    one, two = (label(first.find(name)).lower() for name in ("Job/a", "Job/b"))
    assert first.find("ConfigMap/")["data"]["key"] == SCRIPT % f"kubectl wait {two} {one}"
    assert pod_of(first.find("Job/a"))["containers"][0]["args"][-1] == two
    assert set(first.labels) & set(second.labels) == {"ConfigMap/c"}


@pytest.mark.parametrize("style", ["|", ">-"])
def test_a_script_keeps_its_form(style):
    script = (f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c}}\ndata:\n  run: {style} # é\n"
              "    rake migrate &&\n    kubectl wait job/%s\n\n      echo done\n")
    task = dump([job("migrate", PRE)])
    result = hookfilter("-e", "sync", stdin=f"{task}---\n{script % 'migrate'}")
    assert result.out.endswith(script % result.find("Job/")["metadata"]["name"])


def test_for_helm_a_task_that_cannot_be_renamed_stays_a_hook():
    chart = [init("wait.sh", "migrate"), job("migrate", POST, account="a"),
             account("a", POST, weight=-1)]
    assert hookfilter("-t", "helm", stdin=chart).objects == chart
    assert findings(chart, "-t", "helm") == {("wait-deadlock", "Job/migrate", False)}
    assert "Deployment/web may refer to it" in hookfilter("-t", "helm", stdin=chart).err


def test_for_helm_the_hooks_of_other_events_follow_the_name():
    result = hookfilter("-t", "helm", stdin=[init("job", "migrate"), job("migrate", POST),
                                             job("probe", "test", args=["job/migrate"])])
    task = result.find("Job/migrate-")
    assert not events(task)
    assert pod_of(result.find("Job/probe"))["containers"][0]["args"] == [label(task).lower()]


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_upgrades_a_task_that_a_variable_mentions(cluster, tmp_path, helm):
    ns = cluster.namespace()
    text = (FIXTURES / "consumers/helm-mention-in-variable.yaml").read_text()
    for image in ("app:1", "app:2"):
        hookfilter("split", "--layout=chart", "-o", tmp_path, stdin=text.replace("app:1", image))
        run(tool(helm), "upgrade", "--install", "app", tmp_path, "-n", ns)
    (task,) = cluster.get(ns, "jobs")
    assert "app:2" in str(task["spec"]) and task["metadata"]["name"] in str(
        cluster.get(ns, "deploy/web")["spec"])


def test_the_api_server_takes_an_indexed_job_with_a_long_name(cluster):
    words = [tool("kubectl"), "apply", "--dry-run=server", "-n", cluster.namespace(), "-f"]
    stored = FIXTURES / "released/faults/sync/indexed-job-long-name.yaml"
    assert "invalid DNS label" in run(*words, stored, code=1).err
    output = hookfilter("-e", "sync", FIXTURES / "consumers/indexed-job-long-name.yaml").raw
    run(*words, "-", stdin=output)


def test_for_the_operator_each_release_names_its_upgrade_tasks_anew(tmp_path):
    def tasks(*others):
        hookfilter("split", "--layout=cso", "-o", tmp_path, stdin=[
            job("each", POST), job("first", "pre-install"), job("seen", "post-install"),
            init("job", "each"), init("job", "seen", name="worker"), *others])
        stages = read_cso(tmp_path)
        found = [[item["metadata"]["name"] for step in stages[stage] for item in step["items"]
                  if item["kind"] == "Job"] for stage in (INSTALL, UPGRADE)]
        assert found[0] == ["first", *found[1]]
        assert all(name in str(next(s for s in stages[UPGRADE] if "main" in s["name"]))
                   for name in found[1])
        return found[1]
    (each, seen), (next_each, next_seen) = tasks(), tasks(config_map("new"))
    assert each != next_each and seen == next_seen and tasks() == [each, seen]
