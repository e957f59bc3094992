"""What `-o` and `split` must not do to the files that they replace."""

import pytest

from objects import PRE, config_map, job, make, secret
from support import annotations, dump, files_in, hookfilter, label, load, loss, run, tool

COMMANDS = ["", "--strict", "-t argocd", "split", "split --per-object", "split --layout=flux",
            "split --layout=cso", "split --layout=chart"]
CIPHER_TEXT = "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"


@pytest.fixture(params=COMMANDS)
def write(request, tmp_path):
    def command(chart, *flags, code=0):
        return hookfilter(*request.param.split(), "-o", tmp_path / "out", "-n", "app", *flags,
                          stdin=chart, code=code).err
    return command


def test_a_changed_secret_is_written_only_as_the_user_decides(write, tmp_path):
    write(loss("strict-rotation-1"))
    write(loss("strict-rotation-1"))
    before = files_in(tmp_path)
    said = write(loss("strict-rotation-2"), code=1)
    assert "Secret/db (password)" in said and "--secrets keep" in said
    assert "x7Kq" not in said and "Ln4s" not in said and files_in(tmp_path) == before
    write(loss("strict-rotation-1").replace("x7Kq2mVd9RtB", "'new: one'"), "--secrets=keep")
    assert files_in(tmp_path) == before
    write(loss("strict-rotation-2"), "--secrets=overwrite")
    assert b"Ln4sW8cZp1Ye" in b"".join(files_in(tmp_path).values())


def test_a_key_that_the_input_lacks_counts_as_changed(write, tmp_path):
    write(loss("secret-key-1"))
    assert "Secret/app (encryption-key)" in write(loss("secret-key-2"), code=1)
    write(loss("secret-key-2"), "--secrets=keep")
    assert b"made-up-only-once" in b"".join(files_in(tmp_path).values())


def test_a_secret_is_the_same_one_when_the_chart_starts_to_write_its_namespace(write, tmp_path):
    write([secret("db", value="one")])
    names = set(files_in(tmp_path))
    write([secret("db", value="two", ns="app")], code=1)
    write([secret("db", value="two", ns="app")], "--secrets=Secret/db/password=overwrite")
    assert set(files_in(tmp_path)) == names
    write([secret("db", value="three")], code=1)


def test_a_kept_value_is_kept_in_its_copies_and_in_the_names_of_tasks(write, tmp_path):
    def chart(password):
        return [secret("db", value=password), config_map("c", PRE, value=f"pw={password}"),
                job("migrate", PRE, config="c")]
    write(chart("first-password"), "-e", "sync")
    before = files_in(tmp_path)
    write(chart("second-password"), "-e", "sync", "--secrets=keep")
    assert files_in(tmp_path) == before


def test_two_hooks_of_one_name_are_each_compared_with_their_own_value(tmp_path):
    chart = [secret("db", "pre-install", "one"), secret("db", "pre-delete", "two")]
    for _ in range(2):
        hookfilter("split", "-o", tmp_path, stdin=chart)


def test_a_secret_among_the_hooks_of_another_event_is_guarded_too(tmp_path):
    def said(value, code):
        return hookfilter("split", "-t", "kapp", "-o", tmp_path, code=code,
                          stdin=[config_map("a"), secret("db", "pre-delete", value)]).err
    said("one", 0)
    assert said("two", 1).count("Secret/db (password)") == 1


@pytest.mark.parametrize("flags", [[], ["--secrets=overwrite"]])
def test_an_encrypted_file_is_not_replaced(write, tmp_path, flags):
    write(loss("sops-overwritten"))
    (path,) = [tmp_path / name for name, text in files_in(tmp_path).items() if b"password" in text]
    (item,) = load(path.read_text())
    path.write_text(dump([{**item, "stringData": {"password": CIPHER_TEXT},
                           "sops": {"mac": CIPHER_TEXT}}]))
    before = files_in(tmp_path)
    assert f"{path} is encrypted with SOPS" in write(loss("sops-overwritten"), *flags, code=1)
    assert files_in(tmp_path) == before


def test_what_the_chart_itself_has_encrypted_may_change(write):
    for version in "12":
        write([make("isindir.github.com/v1alpha3", "SopsSecret", "s", sops={"mac": CIPHER_TEXT},
                    spec={"version": version}), config_map("c", value=CIPHER_TEXT), secret("db")])


def test_a_damaged_file_with_secrets_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "app.yaml"
    path.write_text("<<<<<<< ours\n" + dump([secret("db")]))
    assert "--secrets overwrite" in hookfilter("-o", path, stdin=[secret("db")], code=1).err
    hookfilter("-o", path, "--secrets=overwrite", stdin=[secret("db")])


def folders_of_crds(directory):
    return {item["spec"]["names"]["kind"]: (path.parent.name, annotations(item))
            for path in directory.glob("*/customresource*") for item in load(path.read_text())}


@pytest.mark.parametrize("inner", ["https://example.com/config/", "https://example.com/crds/",
                                   "upstream/templates/"])
def test_a_crd_with_a_source_comment_of_its_own_goes_to_crds(tmp_path, inner):
    text = loss("crd-inner-source").replace("https://example.com/config/", inner)
    hookfilter("split", "--layout=chart", "-o", tmp_path, stdin=text)
    assert folders_of_crds(tmp_path) == {"Bolt": ("crds", {}), "Nut": ("crds", {}),
                                         "Washer": ("templates", {})}


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_crd_that_an_earlier_run_put_among_the_templates_survives(cluster, tmp_path, helm):
    def upgrade(text):
        hookfilter("split", "--layout=chart", "-o", tmp_path, stdin=text)
        run(tool(helm), "upgrade", "--install", "app", tmp_path, "-n", ns)
    ns = cluster.namespace()
    chart = loss("crd-inner-source").replace("group: ", f"group: {ns}.").replace(
        "s.example.com", f"s.{ns}.example.com")
    upgrade(chart.replace("app/crds/", "app/templates/"))
    upgrade(chart)
    for path in tmp_path.glob("templates/*-bolts-*"):
        path.unlink()
    upgrade(chart)
    assert folders_of_crds(tmp_path)["Bolt"][0] == "crds"
    run(tool(helm), "uninstall", "app", "-n", ns, "--wait")
    assert {label(item) for item in cluster.get(ns, "crd") if f".{ns}." in label(item)} == {
        f"CustomResourceDefinition/{name}s.{ns}.example.com" for name in ("bolt", "nut")}
