"""The manual's recipes, run as they are written, with the real tools."""

import functools
import http.server
import os
import shutil
import threading
from pathlib import Path

import pytest

from control_plane import wait_until
from oracle import argo_moment
from support import (ARGO, BINARY, CHARTS, FIXTURES, ROOT, TOOLS, annotations, case, hookfilter,
                     label, load, recipe, run, tool)

HELMS = ["helm3", "helm4"]
DEADLOCK = "waits-for-migration"
PROVIDER = """
terraform {
  required_providers { helm = { source = "%s" } }
}
provider "helm" { kubernetes = { config_path = "%s" } }
"""


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The user's directory, with the plugins' sources; call it to put a chart in ./chart."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(ROOT / "packaging", "packaging")
    shutil.copy(ROOT / "plugin.yaml", ".")
    return lambda chart: shutil.copytree(CHARTS / chart, "chart")


def text_of(page, marker, ns="app"):
    text = recipe(f"docs/recipes/{page}.md", marker)
    for place in ("-n ", "namespace: ", 'namespace = "'):
        text = text.replace(place + "app", place + ns)
    return text


def follow(page, marker, ns="app", **options):
    return run("bash", "-e", "-c", text_of(page, marker, ns), **options)


def use_new_image():
    with open("chart/values.yaml", "w") as values:
        values.write("image: example.com/app:2\n")


def check_runs_the_new_image(cluster, ns):
    web = cluster.get(ns, "deploy/web")
    assert web["spec"]["template"]["spec"]["containers"][0]["image"] == "example.com/app:2"
    (migration,) = cluster.get(ns, "jobs")
    assert migration["status"]["succeeded"] == 1 and "app:2" in str(migration["spec"])


def test_unfiltered_the_uninstall_job_runs_and_filtered_it_does_not(cluster, work, use_tools):
    use_tools("helm3", "kubectl")
    work("uninstall-job")
    careless, careful = cluster.namespace(), cluster.namespace()
    run("bash", "-c", f"helm template app ./chart | kubectl apply -n {careless} -f -")
    follow("kubectl", "stream", careful)
    wait_until(lambda: cluster.has_run(careless, "uninstall"))
    wait_until(lambda: cluster.has_run(careful, "operator"))
    assert cluster.contents(careful) == {"ServiceAccount/operator", "Deployment/operator"}


def test_the_kubectl_plugin(cluster, work, use_tools):
    use_tools("helm4", "kubectl")
    work(DEADLOCK)
    ns = cluster.namespace()
    follow("kubectl", "apply", ns)
    assert cluster.contents(ns) == set() and cluster.has_run(ns, "web")
    assert "Usage: kubectl hookfilter apply" in run("kubectl", "hookfilter", "apply", "-h").out


def test_the_post_renderer_ends_the_deadlock_of_helm_wait(cluster, work, use_tools):
    use_tools("helm4")
    work(DEADLOCK)
    stuck, ns = cluster.namespace(), cluster.namespace()
    result = run("helm", "install", "app", "chart", "-n", stuck, "--wait", "--timeout=5s", code=1)
    assert "deadline exceeded" in result.err and not cluster.has_run(stuck, "app-migrate")

    follow("helm", "post-renderer", ns)
    assert "wait-deadlock" in open("hookfilter.log").read()
    use_new_image()
    plugins = {"HELM_DATA_HOME": os.path.abspath(".local/share/helm4")}
    run("helm", "upgrade", "app", "chart", "-n", ns, "--wait", "--rollback-on-failure",
        "--post-renderer=hookfilter-render", env=plugins)
    check_runs_the_new_image(cluster, ns)
    assert not cluster.has_run(ns, "app-backup")
    run("helm", "uninstall", "app", "-n", ns)
    assert cluster.has_run(ns, "app-backup")


def test_the_post_renderer_flattens_on_request_and_names_the_template(work, use_tools):
    use_tools("helm4")
    work("every-policy")
    run("helm", "plugin", "install", "packaging/helm-post-renderer")
    words = ["helm", "template", "chart", "--post-renderer=hookfilter-render"]
    assert run(*words).objects == run(*words[:3]).objects
    flat = run(*words, "--post-renderer-args=--target=plain", "--post-renderer-args=--log-file=log")
    assert "helm.sh/hook" not in flat.out and "Pod/drain" not in flat.labels
    assert "(every-policy/templates/both-phases.yaml)\n  It runs twice" in open("log").read()
    assert run(*words, "--post-renderer-args=--target=plain",
               "--post-renderer-args=--move=.*=drop").objects == []


def test_the_log_says_that_helm_4_has_split_a_list_from_its_anchors(work, use_tools):
    use_tools("helm4")
    work(DEADLOCK)
    shutil.copy(ROOT / "fixtures/consumers/helm4-list-with-alias.yaml", "chart/templates")
    run("helm", "plugin", "install", "packaging/helm-post-renderer")
    run("helm", "template", "chart", "--post-renderer=hookfilter-render",
        "--post-renderer-args=--log-file=log", code=1)
    assert "Helm 4 splits a List" in open("log").read()
    assert "ConfigMap/b" in hookfilter(stdin=run("helm", "template", "chart").raw).labels


def test_as_helm_3s_post_renderer_it_harms_nothing(work, use_tools):
    use_tools("helm3")
    work("every-policy")
    assert run("helm", "template", "chart", "--post-renderer=hookfilter").objects == run(
        "helm", "template", "chart").objects


@pytest.mark.parametrize("helm", HELMS)
def test_the_helm_plugin(work, use_tools, helm):
    use_tools(helm)
    work("uninstall-job")
    with open("chart/templates/release.yaml", "w") as template:
        template.write("{apiVersion: v1, kind: ConfigMap, metadata: "
                       "{name: 'upgrade-{{ .Release.IsUpgrade }}-{{ .Release.Namespace }}'}}\n")
    output = follow("helm", "plugin").out
    assert "networks.example.com" in output and "upgrade-true-default" in output
    assert "name: uninstall" not in output
    installed = run("helm", "hookfilter", "template", "a", "chart", "-n", "app")
    assert "upgrade-false-app" in installed.out
    failed = run("helm", "hookfilter", "template", "a", "./missing", code=2)
    assert failed.out == "" and "not found" in failed.err
    assert "Usage: helm hookfilter plan" in run("helm", "hookfilter", "plan", "--help").out


@pytest.mark.parametrize("helm", HELMS)
def test_kustomize(work, use_tools, helm):
    use_tools(helm, "kustomize")
    shutil.copytree(CHARTS / "uninstall-job", "charts/app")
    kustomization = text_of("kustomize", "kustomization")
    with open("kustomization.yaml", "w") as file:
        file.write(kustomization)
    result = follow("kustomize", "function")
    assert annotations(result.find("Job/"))[ARGO + "hook"] == "PreDelete"
    assert "hookfilter: sync: " in result.err and "config.k" not in result.out
    with open("kustomization.yaml", "w") as file:
        file.write(kustomization.split("transformers:")[0])
    assert "Job/uninstall" not in follow("kustomize", "pipe").labels


def test_a_function_answers_with_its_results():
    request = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList",
               "items": load((ROOT / "fixtures/migration.yaml").read_text()),
               "functionConfig": {"spec": {"disable": ["wait-deadlock"], "event": "upgrade"}}}
    (answer,) = hookfilter("-e", "install", stdin=[request]).objects
    assert answer["kind"] == "ResourceList" and label(answer["items"][-1]) == "Job/shop-migrate"
    assert answer["results"][-1]["message"] == "left out Job/shop-backup (pre-delete hook)"
    request["functionConfig"]["spec"]["evnt"] = "sync"
    assert "did you mean 'event'" in hookfilter(stdin=[request], code=2).err


def test_helmfile(cluster, work, use_tools, monkeypatch):
    use_tools("helm4", "helmfile")
    work(DEADLOCK)
    monkeypatch.setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
    ns = cluster.namespace()
    run("helm", "plugin", "install", "packaging/helm-post-renderer")
    with open("helmfile.yaml", "w") as file:
        file.write(text_of("helmfile", "helmfile", ns))
    assert "Job/app-backup" not in follow("helmfile", "pipe").labels
    run("helmfile", "sync")
    assert cluster.get(ns, "deploy/web")["status"]["availableReplicas"] == 1


@pytest.fixture
def repository(tmp_path):
    """The address of an HTTP server on loopback, for the files in ./repository."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler,
                                directory=tmp_path / "repository")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("helm", HELMS)
def test_the_argo_cd_plugin_gets_the_locked_dependencies(work, use_tools, repository, helm):
    def publish(version):
        run("helm", "package", CHARTS / "uninstall-job", "--version", version, "-d", "repository")
        run("helm", "repo", "index", "repository")
    use_tools(helm)
    work(DEADLOCK)
    publish("1.0.0")
    with open("chart/Chart.yaml", "a") as file:
        file.write(f"dependencies: [{{name: uninstall-job, version: '>= 1', "
                   f"repository: '{repository}'}}]\n")
    run("helm", "dependency", "update", "chart")
    publish("2.0.0")
    assert "no repository definition" in run("helm", "dependency", "build", "chart", code=1).err

    init = load(text_of("argocd", "plugin"))[0]["spec"]["init"]
    shutil.rmtree("chart/charts")
    run(*init["command"], *init["args"], cwd="chart")
    assert os.listdir("chart/charts") == ["uninstall-job-1.0.0.tgz"]
    shutil.rmtree("repository")
    run(*init["command"], *init["args"], cwd="chart")  # A vendored chart needs no repository.


def test_the_commands_of_the_argo_cd_plugin(work, use_tools):
    use_tools("helm3")
    work(DEADLOCK)
    (plugin,) = load(text_of("argocd", "plugin"))
    env = {"ARGOCD_APP_NAME": "team_app", "ARGOCD_APP_NAMESPACE": "app", "KUBE_VERSION": "1.34.3",
           "KUBE_API_VERSIONS": "v1,apps/v1"}
    run(*plugin["spec"]["init"]["command"], *plugin["spec"]["init"]["args"], cwd="chart")
    generate = plugin["spec"]["generate"]
    result = run(*generate["command"], *generate["args"], cwd="chart", env=env)
    assert argo_moment(result.find("Job/app-migrate")) < argo_moment(result.find("Deployment/"))
    assert argo_moment(result.find("Job/app-backup")) is None


def test_the_recipes_for_kapp_with_a_script_in_its_place(work, use_tools, tmp_path, monkeypatch):
    use_tools("helm3")
    work("uninstall-job")
    (tmp_path / "kapp").write_text('#!/bin/sh\necho "$*"\n[ "$1" != "$FAILING" ]\n')
    (tmp_path / "kapp").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    follow("kapp", "deploy")
    calls = [line.split() for line in follow("kapp", "delete").out.splitlines()]
    assert [(words[:3], "--patch" in words) for words in calls] == [
        (["deploy", "-a", "app"], True), (["delete", "-a", "app"], False)] * 2
    assert "kapp.k14s.io/change-group" in open("pre-delete.yaml").read()
    assert open("post-delete.yaml").read() == ""
    assert "delete -a" not in follow("kapp", "delete", env={"FAILING": "deploy"}, code=1).out


def test_under_tilt_a_workload_waits_for_its_task_after_that_has_changed(work, use_tools):
    use_tools("helm4", "tilt")
    Path("chart/templates").mkdir(parents=True)
    Path("chart/Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    Path("Tiltfile").write_text(text_of("other-tools", "tilt"))
    tasks = set()
    for image in ("task:1", "task:2"):
        Path("chart/templates/all.yaml").write_text(
            (FIXTURES / "daily/tilt-task-name.yaml").read_text().replace("task:1", image))
        loaded = run("tilt", "alpha", "tiltfile-result", env={"TILT_DISABLE_ANALYTICS": "1"}).json
        waits = {one["Name"]: one["ResourceDependencies"] for one in loaded["Manifests"]}
        (task,) = waits.keys() - {"web"}
        assert waits == {"web": [task], task: None}
        tasks.add(task)
    assert len(tasks) == 2


def test_the_job_that_commits_rendered_manifests(work, use_tools):
    use_tools("helm3")
    work(DEADLOCK)
    run("bash", "-c", "git init -q && git config user.name CI && git config user.email ci@invalid")
    follow("rendered-manifests", "job")
    follow("rendered-manifests", "job")
    shutil.rmtree("chart")
    follow("rendered-manifests", "job", code=2)
    assert run("git", "log", "--format=%s").out == "Render app\n"
    assert "PreDelete" in open("rendered/app.yaml").read()


def test_flux(cluster, work, use_tools):
    use_tools("helm3", "flux", "kubectl")
    work("every-policy")
    follow("flux", "split")
    definitions = [item for item in run("flux", "install", "--export").objects
                   if item["kind"] in ("CustomResourceDefinition", "Namespace")]
    hookfilter("apply", "-e", "install", stdin=definitions)
    chain = "apps/app/flux-kustomizations.yaml"
    run("kubectl", "apply", "--server-side", "--validate=strict", "-k", "apps/app")

    tasks = [*load(case("workflow-hook")), *(
        item for name in ("flux-install-only", "flux-pod-task")
        for item in load((ROOT / f"fixtures/consumers/{name}.yaml").read_text()))]
    with open("fields.yaml", "w") as file:
        file.write(text_of("flux", "fields"))
    hookfilter("split", "--layout=flux", "-o", "flow", "-n", "app", "--config=fields.yaml",
               stdin=tasks)
    run("kubectl", "apply", "--server-side", "--validate=strict", "-k", "flow")

    render = run("helm", "template", "chart").out
    waves = hookfilter("plan", "-t", "flux", "--format=json", stdin=render).json["waves"]
    unbuilt = [f"{o['kind']}/{o['name']}" for wave in waves for o in wave["objects"]]
    for link in load(open(chain).read()):
        built = run("flux", "build", "kustomization", link["metadata"]["name"], "--dry-run",
                    "--path", link["spec"]["path"], "--kustomization-file", chain)
        assert set(built.labels) == {unbuilt.pop(0) for _ in built.labels}
        assert all(item["metadata"]["namespace"] == "app" for item in built.objects)
    assert unbuilt == []


def test_opentofu_deadlocks_on_the_chart_but_not_on_its_layout(cluster, work, use_tools):
    use_tools("helm3", "tofu")
    work(DEADLOCK)
    plugins = TOOLS / "consumers/plugins"
    source = next(plugins.glob("*/*/*")).relative_to(plugins)

    def apply(release, **options):
        with open("main.tf", "w") as file:
            file.write(PROVIDER % (source, cluster.kubeconfig) + release)
        run("tofu", "init", f"-plugin-dir={plugins}")
        return run("tofu", "apply", "-auto-approve", "-no-color", **options)

    stuck, ns = cluster.namespace(), cluster.namespace()
    original = text_of("terraform", "release", stuck).replace("/rendered", "/chart")
    assert "deadline exceeded" in apply(original.replace("wait ", "timeout = 5\nwait "), code=1).err
    os.remove("terraform.tfstate")
    for _ in range(2):
        follow("terraform", "split", ns)
        apply(text_of("terraform", "release", ns))
        use_new_image()
    check_runs_the_new_image(cluster, ns)


def test_the_helm_wrapper_for_cluster_stack_operator(work):
    work(DEADLOCK)
    os.symlink(tool("helm3"), "packaging/cso/helm.real")
    env = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    result = run("packaging/cso/helm", "template", "--include-crds", "--dependency-update",
                 "--kube-version", "1.34.3", "cluster-addon", "chart", "--namespace", "kube-system",
                 "-f", "-", stdin="image: example.com/per-cluster", env=env)
    assert "per-cluster" in result.out and "app-backup" not in result.out
    assert run("packaging/cso/helm", "version", "--short", env=env).out.startswith("v3.")
    assert run("packaging/cso/helm", "template", "./missing", env=env, code=2).out == ""
