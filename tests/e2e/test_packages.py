"""Each way of installing gives a program that works away from the source tree."""

import hashlib
import os
import shutil
import tarfile

import pytest

from support import CHARTS, FIXTURES, ROOT, annotations, files_in, load, recipe, run, tool

BUILD_TIME = 3000
pytestmark = pytest.mark.xdist_group("packages")  # They share a build.


def check_filters(*command, **options):
    manifests = (FIXTURES / "uninstall-job.yaml").read_text()
    assert run(*command, stdin=manifests, cwd="/", **options).labels == [
        "ConfigMap/first-run", "ServiceAccount/operator"]


def on_path(*folders):
    return {"PATH": ":".join(map(str, [*folders, os.environ["PATH"]]))}


def test_install_and_uninstall(tmp_path):
    prefix = tmp_path / "a prefix"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/other").write_text("not ours")
    result = run(ROOT / "install.sh", "--prefix", prefix, timeout=BUILD_TIME)
    assert "left out Job/uninstall" in result.out
    check_filters(prefix / "bin/hookfilter")
    check_filters(tool("kubectl"), "hookfilter", env=on_path(prefix / "bin"))
    assert run(tool("kubectl"), "__complete", "hookfilter", "-t", "k",
               env=on_path(prefix / "bin")).out == "kapp\n:4\n"

    run(tool("helm4"), "plugin", "install", prefix / "share/hookfilter/helm-post-renderer")
    rendered = run(tool("helm4"), "template", CHARTS / "waits-for-migration",
                   "--post-renderer=hookfilter-render")
    assert "helm.sh/hook" not in annotations(rendered.find("Job/app-migrate-"))

    run(ROOT / "install.sh", "--uninstall", "--prefix", prefix)
    assert sorted(path.name for path in prefix.rglob("*")) == ["bin", "other"]


def test_without_deps_the_installer_names_what_is_missing(tmp_path):
    result = run(ROOT / "install.sh", "--prefix", tmp_path, env={"CXX": "false"}, code=1)
    assert "missing: libyaml-dev libre2-dev" in result.err and files_in(tmp_path) == {}


def test_the_deb_the_tarball_and_the_krew_manifest(tmp_path):
    script = recipe("docs/installing.md", "packages").replace("build/packages", str(tmp_path))
    run("bash", "-e", "-c", script, cwd=ROOT, timeout=BUILD_TIME)
    (deb,), (tarball,) = tmp_path.glob("*.deb"), tmp_path.glob("*.tar.gz")
    run("dpkg-deb", "--extract", deb, tmp_path / "deb")
    check_filters(tmp_path / "deb/usr/bin/hookfilter")
    assert (tmp_path / "deb/usr/share/man/man1/hookfilter.1").exists()

    with tarfile.open(tarball) as archive:
        assert all(member.isfile() or member.isdir() for member in archive)
    run("tar", "-xf", tarball, cwd=tmp_path)
    (platform,) = load((tmp_path / "hookfilter.yaml").read_text())[0]["spec"]["platforms"]
    assert platform["sha256"] == hashlib.sha256(tarball.read_bytes()).hexdigest()
    binary, licence = (tmp_path / file["from"] for file in platform["files"])
    assert binary.name == platform["bin"] and licence.exists()
    assert "static" in run("file", binary).out
    check_filters(binary)


@pytest.fixture(scope="module")
def built_by_plugin(tmp_path_factory):
    """Where the first plugin puts the binary that it builds, for the second to find on PATH."""
    return tmp_path_factory.mktemp("built")


@pytest.mark.parametrize("helm, flags", [("helm3", []), ("helm4", ["--verify=false"])])
def test_the_helm_plugin_from_a_git_url(tmp_path, built_by_plugin, helm, flags):
    source = tmp_path / "hookfilter"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", "build", "bin", "share"))
    run("bash", "-c", "git init -q && git add . && "
        "git -c user.name=CI -c user.email=ci@invalid commit -qm Sources", cwd=source)
    compiler = tmp_path / "c++"  # Clang without the optimiser takes a third of the time.
    compiler.write_text('#!/bin/sh\nexec "${HOOKFILTER_CLANG:-c++}" "$@" -O0\n')
    compiler.chmod(0o755)
    run(tool(helm), "plugin", "install", f"file://{source}", *flags, timeout=BUILD_TIME,
        env={**on_path(built_by_plugin), "CXX": compiler})
    shutil.rmtree(source)
    check_filters(tool(helm), "hookfilter")
    plugin = f"{os.environ['HELM_DATA_HOME']}/plugins/hookfilter"
    shutil.copy(f"{plugin}/bin/hookfilter", built_by_plugin)
