"""The templates of fixtures/generated, through real Helm and with no flag."""

import base64
import hashlib
import json
import os
import shlex
import shutil
import time
import urllib.parse

import pytest
import yaml

from support import FIXTURES, hookfilter, label, load, run, tool

ROUNDS = range(int(os.environ.get("HOOKFILTER_GENERATED_ROUNDS", 3)))


class Work:
    """A chart of one template, and its last output."""

    def __init__(self, folder):
        self.chart, self.out = folder / "chart", folder / "out.yaml"
        (self.chart / "templates").mkdir(parents=True)
        (self.chart / "Chart.yaml").write_text("{apiVersion: v2, name: made, version: 1.0.0}")

    def use(self, name=None, text=None):
        text = text or (FIXTURES / f"generated/{name}.tpl").read_text()
        (self.chart / "templates/all.yaml").write_text(text)

    def write(self, *flags, **options):
        """The values of each Secret, and the other objects, by label."""
        self.said = hookfilter(self.chart, "-o", self.out, *flags, **options).err
        return {label(item): values_of(item) for item in load(self.out.read_text())}


def values_of(item):
    if item["kind"] != "Secret":
        return item
    decoded = {key: base64.b64decode(value).decode() for key, value in item.get("data", {}).items()}
    return {**decoded, **item.get("stringData", {})}


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.setenv("HELM_BIN", str(tool("helm4")))
    return Work(tmp_path)


def verifies(password, entry):
    hashed = entry.split(":", 1)[1]
    return run("perl", "-e", "print crypt(shift, shift)", "--", password, hashed).out == hashed


def test_escaped_copies_never_change_and_follow_a_new_host(work):
    work.use("escaped-copies")
    for _ in ROUNDS:
        work.out.unlink(missing_ok=True)
        password = work.write()["Secret/db"]["password"]
        before = work.out.read_bytes()
        work.write()
        assert work.out.read_bytes() == before
        secret = work.write("--set=host=other")["Secret/db"]
        assert secret["password"] == password
        assert secret["url"] == f"postgres://app:{urllib.parse.quote_plus(password)}@other/app"
        assert json.loads(secret["config.json"]) == {"host": "other", "password": password}


def test_what_is_made_from_a_rotated_password_follows_it(work):
    work.use("derived-copy")
    seen = {work.write()["Secret/db"]["password"]}
    for _ in ROUNDS:
        written = work.write("--rotate=Secret/db/password")
        password = written["Secret/db"]["password"]
        assert password not in seen and written["Secret/proxy"] == {
            "digest": hashlib.sha256(password.encode()).hexdigest(),
            "header": "Basic " + base64.b64encode(f"app:{password}".encode()).decode()}
        seen.add(password)


def test_a_setting_inside_base64_goes_through(work):
    work.use("setting-inside-base64")
    password = work.write("--set=host=one")["Secret/app"]["password"]
    for number in ROUNDS:
        secret = work.write(f"--set=host=host{number}")["Secret/app"]
        assert secret["password"] == password
        assert base64.b64decode(secret["start.sh"].split("DSN=")[1]).decode() == (
            f"app:{password}@host{number}")


def test_a_new_user_does_not_get_a_removed_users_password(work):
    def passwords(users):
        text = work.write(f"--set=users={{{users}}}")["Secret/users"]["users.yaml"]
        return {user["name"]: user["password"] for user in yaml.safe_load(text)}
    work.use("list-of-users")
    for _ in ROUNDS:
        before, after = passwords("reader,writer"), passwords("guest,writer")
        assert after["writer"] == before["writer"] and after["guest"] not in before.values()


def test_a_hash_stays_only_while_its_password_does(work):
    work.use("given-password-hash")
    first = work.write("--set=password=one")
    assert work.write("--set=password=one") == first
    for number in ROUNDS:
        secret = work.write(f"--set=password=pw{number}")["Secret/admin"]
        assert verifies(f"pw{number}", secret["htpasswd"])


def test_a_hash_follows_a_password_that_only_the_values_or_another_key_hold(work):
    head = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n"
    work.use(text=head + '  auth: {{ htpasswd "admin" .Values.password | quote }}\n')
    (work.chart / "values.yaml").write_text("password: first")
    assert work.write() == work.write()
    assert verifies("second", work.write("--set=password=second")["Secret/a"]["auth"])
    generated = "{{ $p := randAlphaNum 12 }}\n" + head + "  password: {{ quote $p }}\n"
    work.use(text=generated)
    password = work.write("--secrets=overwrite")["Secret/a"]["password"]
    work.use(text=generated + '  auth: {{ htpasswd "admin" $p | quote }}\n')
    secret = work.write()["Secret/a"]
    assert secret["password"] == password and verifies(password, secret["auth"])
    assert work.write()["Secret/a"] == secret


def certificate_of(written, tmp_path):
    """The host of the certificate, after a check that its key and its CA go with it."""
    secret = written["Secret/tls"]
    (hook,) = written["ValidatingWebhookConfiguration/check"]["webhooks"]
    (tmp_path / "ca.crt").write_bytes(base64.b64decode(hook["clientConfig"]["caBundle"]))
    run("openssl", "verify", "-CAfile", tmp_path / "ca.crt", stdin=secret["tls.crt"])
    shown = run("openssl", "x509", "-noout", "-pubkey", "-subject", stdin=secret["tls.crt"]).out
    assert shown.startswith(run("openssl", "pkey", "-pubout", stdin=secret["tls.key"]).out)
    return shown.split()[-1]


def test_a_certificate_its_key_and_its_bundle_are_renewed_together(work, tmp_path):
    work.use("certificate")
    last = work.write("--set=host=one")
    assert work.write("--set=host=one") == last
    assert certificate_of(work.write("--set=host=two"), tmp_path) == "two"
    assert "renewed a certificate, since its names have changed" in work.said
    for number in ROUNDS:
        written = work.write(f"--set=host=h{number // 2},days=1")
        assert written != last and certificate_of(written, tmp_path) == f"h{number // 2}"
        last = written
    work.write("--set=host=one")
    certificate_of(work.write("--set=host=one", "--rotate=Secret/tls/tls.key"), tmp_path)


def test_a_thousand_values_are_kept(work):
    work.use("many-values")
    (work.chart / "values.yaml").write_text("count: 1000")
    assert work.write() == work.write()
    assert "kept 1000 generated values" in work.said


@pytest.mark.parametrize("stored", sorted((FIXTURES / "released/81f3b06/generated").iterdir()),
                         ids=lambda path: path.stem)
def test_a_file_of_the_last_release_keeps_its_values(work, stored):
    work.use(stored.stem)
    shutil.copy(stored, work.out)
    work.write("--strict", "--set=host=db,password=one,users={reader,writer}")
    assert work.out.read_bytes() == stored.read_bytes()


def test_a_value_that_cannot_be_found_stops_the_run_and_its_advice_goes_on(work):
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  text: %s\n"
    work.use(text=secret % "old://{{ randAlphaNum 16 }}/one")
    before = work.write()
    work.use(text=secret % "token is {{ randAlphaNum 16 }} now")
    assert work.write(code=1) == before and "cannot keep Secret/a (stringData.text)" in work.said
    assert work.write("--strict", *shlex.split(work.said.split("values, add ")[1])) != before


@pytest.mark.parametrize("cut, code, says", [
    (lambda text: text[:text.index("password: ") + 18], 2, "ends in the middle of a line"),
    (lambda text: text[:text.index("  password: ")], 0, "had no previous one: Secret/db"),
    (lambda text: "", 0, "had no previous one")], ids=["value", "line", "all"])
def test_a_cut_file_renews_nothing_silently(work, cut, code, says):
    work.use("derived-copy")
    work.write()
    whole = work.out.read_text()
    work.out.write_text(whole.rstrip())
    work.write("--strict")
    assert work.out.read_text() == whole
    work.out.write_text(cut(whole))
    assert says in hookfilter(work.chart, "-o", work.out, code=code).err


def test_a_copy_of_the_input_as_the_second_render_leaves_the_guard_on(work, tmp_path):
    work.use("derived-copy")
    work.write()
    for name in ("a.yaml", "b.yaml"):
        shutil.copy(work.out, tmp_path / name)
    work.write("--rotate=.*")
    assert "would change Secret/db" in hookfilter(
        tmp_path / "a.yaml", "--keep-generated", tmp_path / "b.yaml", "-o", work.out, code=1).err


def test_helm_runs_twice_only_where_that_can_matter(work, tmp_path):
    def renders(*flags):
        (tmp_path / "calls").write_text("")
        hookfilter(work.chart, *flags, env={"HELM_BIN": script})
        return len((tmp_path / "calls").read_text())
    script = tmp_path / "helm"
    script.write_text(f'#!/bin/sh\necho >>{tmp_path}/calls\nexec {tool("helm4")} "$@"\n')
    script.chmod(0o755)
    work.use(text="apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n")
    assert [renders("-o", work.out) for _ in range(2)] == [1, 1]
    work.out.unlink()
    work.use("derived-copy")
    assert [renders(), renders("-o", work.out), renders("-o", work.out)] == [1, 1, 2]


def test_a_time_is_kept(work):
    work.use(text='apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n'
                  'data: {at: {{ now | date "2006-01-02T15:04:05" | quote }} }\n')
    first = work.write()
    time.sleep(1)
    assert work.write() == first


def test_apply_and_diff_keep_the_values_of_the_cluster(cluster, work):
    work.use("escaped-copies")
    ns = cluster.namespace()
    words = ("--release=app", "-n", ns, "--chart", work.chart)
    hookfilter("apply", *words)
    before = values_of(cluster.get(ns, "secret/db"))
    hookfilter("diff", *words)
    hookfilter("apply", *words, "--set=host=other")
    after = values_of(cluster.get(ns, "secret/db"))
    assert after["password"] == before["password"] and after["url"].endswith("@other/app")
    hookfilter("apply", *words, "-e", "install", "--set=host=other")
    assert values_of(cluster.get(ns, "secret/db")) == after
