"""Generated values: what differs between two renders keeps its previous value."""

import base64
import json
import random
import string
import time

import pytest

from objects import POST, PRE, config_map, deployment, job, make, secret
from support import CHARTS, dump, files_in, hookfilter, label, load, run, tool

CHART = CHARTS / "generated"
CHECKSUM = "spec.template.metadata.annotations.checksum/secret"


def render(*flags, helm="helm3", ns="demo"):
    return run(tool(helm), "template", "demo", CHART, "-n", ns, *flags).out


def keep(tmp_path, make_render, *words, **options):
    """Runs a command on one render, with another as the second."""
    second = tmp_path / "second.yaml"
    made = make_render()
    second.write_text(made if isinstance(made, str) else dump(made))
    return hookfilter(*words, "--keep-generated", second, stdin=make_render(), **options)


def write(tmp_path, make_render, *flags, **options):
    """The result of a run with -o, and the objects that it wrote."""
    result = keep(tmp_path, make_render, "-o", tmp_path / "out.yaml", *flags, **options)
    return result, load((tmp_path / "out.yaml").read_text())


def scalars(node, path=""):
    if isinstance(node, (dict, list)):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from scalars(child, f"{path}.{key}" if path else key)
    else:
        yield path, node


def changes(before, after):
    """The object and the path of each value that only one side has."""
    sides = [{(label(item), *entry) for item in side for entry in scalars(item)}
             for side in (before, after)]
    return {(name, path) for name, path, _ in sides[0] ^ sides[1]}


def one(objects, prefix):
    (found,) = [item for item in objects if label(item).startswith(prefix)]
    return found


def word(size=16, letters=string.ascii_letters + string.digits):
    return "".join(random.choices(letters, k=size))


@pytest.mark.parametrize("helm, flags", [
    ("helm3", ""), ("helm4", ""), ("helm3", "-e sync"), ("helm3", "-e upgrade"),
    ("helm3", "-t argocd"), ("helm3", "-t kapp"), ("helm3", "-t helm"),
    ("helm3", "-e sync --role Job/seed.*=task")])
def test_an_unchanged_chart_gives_the_same_file(tmp_path, helm, flags):
    texts = []
    for _ in range(3):
        result = hookfilter("template", "demo", CHART, "--", "-o", tmp_path / "out.yaml",
                            *flags.split(), env={"HELM_BIN": tool(helm)})
        texts.append((tmp_path / "out.yaml").read_bytes())
    assert texts[0] == texts[1] == texts[2]
    assert "kept 10 generated values\n" in result.err and "no previous one" not in result.err


@pytest.mark.parametrize("layout", ["bundles", "bundles --per-object", "flux", "cso", "chart"])
def test_an_unchanged_chart_gives_the_same_directory(tmp_path, layout):
    trees = []
    for _ in range(3):
        keep(tmp_path, render, "split", "-o", tmp_path / "out", "-n", "demo", "--layout",
             *layout.split())
        trees.append(files_in(tmp_path / "out"))
    assert trees[0] == trees[1] == trees[2]


@pytest.mark.parametrize("flags, changed", [
    ("--set adminPassword=another", {("Secret/login", "data.admin-password")}),
    ("--set databaseHost=db-2.example.test", {("Secret/login", "stringData.url")}),
    ("--set logLevel=debug", {("ConfigMap/settings", "data.LOG_LEVEL")})])
def test_a_change_on_purpose_goes_through_with_its_checksum_alone(tmp_path, flags, changed):
    _, before = write(tmp_path, render)
    _, after = write(tmp_path, lambda: render(*flags.split()))
    assert changes(before, after) == changed | {("Deployment/app", CHECKSUM)}
    login = one(after, "Secret/login")
    password = base64.b64decode(login["data"]["database-password"]).decode()
    assert f":{password}@" in login["stringData"]["url"]
    assert write(tmp_path, lambda: render(*flags.split()))[1] == after


def test_a_random_name_is_new_when_its_job_has_changed(tmp_path):
    _, before = write(tmp_path, render)
    _, after = write(tmp_path, lambda: render("--set", "image=example.test/app:2"))
    assert {name for name, _ in changes(before, after)} == {
        label(one(side, prefix)) for side in (before, after)
        for prefix in ("Job/seed", "Job/migrate")}
    assert label(one(before, "Job/seed")) != label(one(after, "Job/seed"))


def test_a_new_place_gets_the_kept_value_and_a_new_value_gets_a_warning(tmp_path):
    _, before = write(tmp_path, render)
    write(tmp_path, lambda: render("--set", "metrics=true"), "--strict", code=1)
    result, after = write(tmp_path, lambda: render("--set", "metrics=true"), "-v")
    login = one(after, "Secret/login")["stringData"]
    assert login["metrics-url"].replace("/metrics", "/app") == login["url"]
    assert {hook["clientConfig"]["caBundle"] for hook in one(after, "Validating")["webhooks"]} == {
        one(before, "Secret/tls")["data"]["ca.crt"]}
    assert "no previous one: Secret/login (stringData.metrics-token);" in result.err
    assert "generated: Secret/tls (data.ca.crt): kept" in result.err
    for value in (login["metrics-token"], login["url"].split(":")[2][:20], "LS0t", "BEGIN"):
        assert value not in result.err + result.out


@pytest.mark.parametrize("rotation, changed", [
    ("Secret/login/database-password", {
        ("Secret/login", "data.database-password"), ("Secret/login", "stringData.url"),
        ("Deployment/app", CHECKSUM)}),
    ("Secret/tls", {
        ("Secret/tls", "data.ca.crt"), ("Secret/tls", "data.tls.crt"),
        ("Secret/tls", "stringData.tls.key"), ("Deployment/web", CHECKSUM),
        ("ValidatingWebhookConfiguration/demo-check", "webhooks.0.clientConfig.caBundle")}),
    ("Deployment/app|Deployment/web",
     {("Deployment/app", CHECKSUM), ("Deployment/web", CHECKSUM)})])
def test_a_rotation_reaches_every_copy_of_its_value(tmp_path, rotation, changed):
    _, before = write(tmp_path, render)
    assert changes(before, write(tmp_path, render, "--rotate", rotation)[1]) == changed


def test_a_mistyped_rotation_is_refused(tmp_path):
    write(tmp_path, render)
    for rotation in ("Secret/tsl", "Secret/login/admin-password"):
        assert "matches no generated value" in write(
            tmp_path, render, "--rotate", rotation, code=2)[0].err


def test_a_dropped_secret_leaves_its_checksum_still(tmp_path):
    _, before = write(tmp_path, render, "--move=Secret/login=drop")
    result, after = write(tmp_path, render, "--move=Secret/login=drop")
    assert before == after and "no previous one" not in result.err


def test_a_secret_that_was_deleted_from_the_output_restarts_its_workload(tmp_path):
    _, before = write(tmp_path, render)
    before.remove(one(before, "Secret/login"))
    (tmp_path / "out.yaml").write_text(dump(before))
    assert {entry for entry in changes(before, write(tmp_path, render)[1])
            if entry[0] != "Secret/login"} == {("Deployment/app", CHECKSUM)}


@pytest.mark.parametrize("name", ["a-", "a" * 54 + "-"])
def test_a_waiting_workload_keeps_to_the_name_of_its_task(tmp_path, name):
    def chart(image="example.com/app:1"):
        task = name + word(8, string.ascii_lowercase)
        return [job(task, POST, image=image), deployment(init=["wait", f"job/{task}"])]

    _, before = write(tmp_path, chart, "-e", "sync")
    assert write(tmp_path, chart, "-e", "sync")[1] == before
    _, after = write(tmp_path, lambda: chart("example.com/app:2"), "-e", "sync")
    waited = one(after, "Deployment")["spec"]["template"]["spec"]["initContainers"][0]["args"][1]
    assert waited == label(one(after, "Job")).lower() != label(one(before, "Job")).lower()


@pytest.mark.parametrize("before, after", [
    (["--token", "{0}", "--key={1}"], ["-v", "--key={1}", "--debug", "--token", "{0}"]),
    (["--old", "--key={0}", "--key={1}"], ["--key={0}", "--key={1}"]),
    (["user={0}\nport=80\npassword={1}\n"], ["password={1}\nport=8080\nuser={0}\nnew=1\n"])])
def test_values_are_found_again_in_a_list_or_a_text_that_has_changed(tmp_path, before, after):
    def chart(arguments, words):
        return [deployment(args=[argument.format(*words) for argument in arguments])]

    kept = word(), word()
    (tmp_path / "out.yaml").write_text(dump(chart(before, kept)))
    _, written = write(tmp_path, lambda: chart(after, (word(), word())), "--no-waves")
    assert written == chart(after, kept)


@pytest.mark.parametrize("spelling", [
    "key: {0}", "key: '{0}'", 'key: "{0}"  # made', "key: |-\n    a={0}\n\n    b=1",
    "key: >\n    a {0}\n    b", "key: &k {0}\n  copy: *k", "{{é: '1', key: {0}}}",
    "key: !!str {0}"])
@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_a_kept_value_keeps_its_spelling(tmp_path, spelling, line_break):
    def chart():
        return ("# Source: a\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  " +
                spelling.format("x" + word()) + "\ntype: Opaque\n").replace("\n", line_break)

    write(tmp_path, chart)
    first = (tmp_path / "out.yaml").read_bytes()
    write(tmp_path, chart)
    assert (tmp_path / "out.yaml").read_bytes() == first


@pytest.mark.parametrize("value", ["123456", "a: b # 'c\"", "null", "two\nlines\n"])
def test_a_kept_value_stays_text_in_a_place_without_quotes(tmp_path, value):
    encoded = base64.b64encode(value.encode()).decode()
    (tmp_path / "out.yaml").write_text(
        dump([make("v1", "Secret", "db", ns="app", data={"password": encoded})]))
    _, written = write(tmp_path, lambda: [secret("db", value="x" + word())], "-n", "app")
    assert written[0]["stringData"] == {"password": value}


@pytest.mark.parametrize("second, says", [
    ([secret("db")], "it has no Deployment/web"),
    ([secret("db"), deployment(), config_map("more")], "only it has ConfigMap/more"),
    ([secret("db"), deployment(image="other:2")], "containers[main].image"),
    ([secret("db"), deployment(env={"A": "1"})], "Deployment/web differs in spec.template"),
    ([], "it has no Secret/db")])
def test_a_second_render_of_another_chart_is_refused(tmp_path, second, says):
    (tmp_path / "second.yaml").write_text(dump(second))
    said = hookfilter("--keep-generated=second.yaml", "-o", "out.yaml", cwd=tmp_path, code=2,
                      stdin=[secret("db"), deployment()]).err
    assert "is not a second render of the same chart" in said and says in said
    assert not (tmp_path / "out.yaml").exists()


@pytest.mark.parametrize("previous, says", [
    (dump([secret("db", value="ENC[AES256_GCM,data:aGk=,iv:aGk=,tag:aGk=,type:str]")]), "SOPS"),
    (dump([make("bitnami.com/v1alpha1", "SealedSecret", "db")]), "SealedSecret"),
    ("age-encryption.org/v1\n-> X25519 abc\n\x01\x02", "is it encrypted?")])
def test_an_encrypted_previous_file_is_refused_and_stays(tmp_path, previous, says):
    (tmp_path / "out.yaml").write_text(previous)
    said = keep(tmp_path, lambda: [secret("db", value=word())], "-o", tmp_path / "out.yaml",
                code=2).err
    assert says in said and "decrypt the file" in said
    assert (tmp_path / "out.yaml").read_text() == previous


@pytest.mark.parametrize("words, says", [
    ("--keep-generated=b.yaml a.yaml", "needs -o FILE"),
    ("--keep-generated=b.yaml a.yaml -o /dev/stdout", "needs -o FILE"),
    ("--keep-generated=./a.yaml a.yaml -o c.yaml", "is the input itself"),
    ("--keep-generated=b.yaml a.yaml -o b.yaml", "is the output"),
    ("--keep-generated=auto a.yaml -o c.yaml", "only with a chart"),
    ("--rotate=Secret/db a.yaml", "or --keep-generated")], ids=range(6))
def test_a_use_that_could_keep_nothing_is_refused(tmp_path, words, says):
    for name in ("a.yaml", "b.yaml"):
        (tmp_path / name).write_text(dump([secret("db", value=word())]))
    assert says in hookfilter(*words.split(), cwd=tmp_path, code=2,
                              env={"HELM_BIN": tool("helm3")}).err


@pytest.mark.parametrize("release", [["--release=demo"], []], ids=["record", "no record"])
@pytest.mark.life
def test_apply_and_diff_take_the_previous_values_from_the_cluster(cluster, tmp_path, release):
    ns = cluster.namespace()

    def deploy(verb, *words, flags=(), **options):
        return keep(tmp_path, lambda: render(*flags, ns=ns), verb, "-n", ns, *release, *words,
                    **options)

    def kubectl(*words):
        return run(tool("kubectl"), "-n", ns, *words)

    def live():
        found = kubectl("get", "secret/login", "secret/tls", "deploy/app", "deploy/web", "-ojson")
        return [{key: item[key] for key in ("kind", "data", "spec") if key in item} |
                {"metadata": {"name": item["metadata"]["name"]}} for item in found.json["items"]]

    deploy("apply")
    kubectl("patch", "secret/tls", "-p", json.dumps({"stringData": {"theirs": "added"}}))
    before, jobs = live(), kubectl("get", "jobs", "-oname").out
    deploy("diff")
    assert "kept 10 generated values" in deploy("apply", "-e", "upgrade").err
    assert (live(), kubectl("get", "jobs", "-oname").out) == (before, jobs)

    flags = ("--set", "adminPassword=another,image=example.test/app:2")
    assert "apply would stop" not in deploy("diff", flags=flags, code=1).err
    deploy("apply", "-e", "upgrade", flags=flags)
    assert changes(before, live()) == {("Secret/login", "data.admin-password"),
                                       ("Deployment/app", CHECKSUM)}
    deploy("diff", flags=flags)


def test_pods_restart_for_a_secret_that_a_failed_run_has_changed(cluster, tmp_path):
    ns = cluster.namespace()

    def deploy(password, image="example.com/app:1", **options):
        def chart():
            web = deployment(secret="db")
            web["spec"]["template"]["metadata"]["annotations"] = {"checksum/db": word()}
            return [secret("db", PRE, password, weight=-1), job("migrate", PRE, image=image), web]

        keep(tmp_path, chart, "apply", "-n", ns, "--release=demo", **options)
        return cluster.get(ns, "deploy/web")["spec"]["template"]["metadata"]["annotations"]

    first = deploy("one")
    time.sleep(1)  # The cluster's times have whole seconds.
    assert deploy("two", "example.com/fail", code=1) == first
    second = deploy("two")
    assert second != first and deploy("two") == second
