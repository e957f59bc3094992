"""--sops, with the real sops and age."""

import base64
import os
import shutil

import pytest

from support import BINARY, CHARTS, files_in, hookfilter, load, recipe, run

FLUX = ("split", "chart", "--release=app", "-n", "app", "--layout=flux", "-o", "apps/app", "--sops")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch, use_tools, own_environment):
    """The recipe's key and rule, beside a chart with generated values."""
    use_tools("helm4", "sops", "age-keygen")
    (tmp_path / "repository").mkdir()
    monkeypatch.chdir(tmp_path / "repository")
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(CHARTS / "generated", "chart")
    run("bash", "-e", "-c", recipe("docs/recipes/flux.md", "sops-key"))
    return tmp_path / "repository"


def login_in(folder):
    (path,) = folder.rglob("secret-login-*.yaml")
    return path, run("sops", "decrypt", path).objects[0]


def test_only_a_real_change_shows_in_git(repository):
    run("bash", "-e", "-c", recipe("docs/recipes/flux.md", "sops"))
    before = files_in(repository / "apps/app")
    path, login = login_in(repository)
    password = login["data"]["database-password"]
    for text in before.values():
        assert password.encode() not in text and base64.b64decode(password) not in text
    assert all(link["spec"]["decryption"]["provider"] == "sops"
               for link in load(before["flux-kustomizations.yaml"]))

    def changed(*flags):
        hookfilter(*FLUX, *flags)
        return {name.split("/")[-1].rsplit("-", 1)[0]
                for name, text in files_in(repository / "apps/app").items() if before[name] != text}
    assert changed() == set()
    assert changed("--set=logLevel=debug") == {"configmap-settings", "deployment-app"}
    assert changed("--set=databaseHost=other") == {"secret-login", "deployment-app"}
    assert login_in(repository)[1]["data"]["database-password"] == password


@pytest.mark.parametrize("words", [["-o", "app.yaml"], ["split", "-o", "out"]])
def test_a_clear_output_is_encrypted_with_its_values_and_then_stays(repository, words):
    hookfilter(*words, "--chart=chart")
    (path,) = [name for name, text in files_in(repository).items()
               if b"database-password" in text and not name.startswith("chart/")]
    clear = load((repository / path).read_text())
    hookfilter(*words, "--chart=chart", "--sops")
    before = files_in(repository)
    assert b"ENC[" in before[path] and run("sops", "decrypt", path).objects == clear
    hookfilter(*words, "--chart=chart", "--sops")
    assert "add --sops" in hookfilter(*words, "--chart=chart", code=1).err
    assert files_in(repository) == before


def test_no_clear_value_reaches_a_file_or_an_argument(repository, tmp_path):
    hookfilter(*FLUX)
    password = base64.b64decode(login_in(repository)[1]["data"]["database-password"]).decode()
    run("strace", "-f", "-y", "-s", "100000", "-e", "trace=execve,write,writev,pwrite64", "-o",
        tmp_path / "trace", BINARY, *FLUX, "--set=databaseHost=other",
        env={"ASAN_OPTIONS": "detect_leaks=0"})
    carriers = [line for line in (tmp_path / "trace").read_text().splitlines() if password in line]
    assert carriers and all("<pipe:" in line.split(",")[0] for line in carriers)


@pytest.mark.parametrize("fault, says", [
    ("program", "cannot run sops"), ("key", "sops cannot decrypt"), ("rule", "sops cannot encrypt"),
    ("too little", "in the clear"), ("too much", "which Flux has to read")])
def test_nothing_is_written_unless_sops_can_do_its_part(repository, tmp_path, fault, says):
    rules = repository / ".sops.yaml"
    regex = "^(data|stringData)$"
    if fault == "program":
        os.unlink(shutil.which("sops"))
    elif fault == "key":
        shutil.rmtree(tmp_path / ".config")
    else:
        rules.write_text({"rule": "creation_rules: []",
                          "too little": rules.read_text().replace(regex, "^data$"),
                          "too much": rules.read_text().replace(regex, ".*")}[fault])
    assert says in hookfilter(*FLUX, code=2).err
    assert not (repository / "apps").exists()


def test_a_password_that_would_also_stand_outside_its_secret_stops_the_run(repository):
    (repository / "chart/templates/leak.yaml").write_text(
        '{{- include "once" . }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: leak}\n'
        'data: {dsn: "app:{{ .Values.made.password | b64enc }}@db"}\n')
    assert "in the clear in ConfigMap/leak (data.dsn)" in hookfilter(*FLUX, code=1).err
    assert not (repository / "apps").exists()
    hookfilter(*FLUX, "--move=ConfigMap/leak=drop")
