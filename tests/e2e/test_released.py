"""What users stored with an earlier release still opens, and its names stay."""

import shutil

import pytest

from support import FIXTURES, annotations, files_in, hookfilter, label, load

RELEASED = FIXTURES / "released"
COMMANDS = {words[words.index("-o") + 1]: words
            for words in map(str.split, (RELEASED / "commands.txt").read_text().splitlines())}
STREAMS = [name for name in COMMANDS if name.endswith(".yaml") and name != "configured.yaml"]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def chain_in(directory):
    return {link["metadata"]["name"]: link["spec"]
            for link in load((directory / "flux-kustomizations.yaml").read_text())}


@pytest.mark.parametrize("name", [name for name in COMMANDS
                                  if name not in ("argocd.yaml", "flux-overtaken")])
def test_the_same_command_leaves_the_same_files(stored, name):
    hookfilter(*COMMANDS[name], cwd=stored)
    assert files_in(stored) == files_in(RELEASED)


def test_argo_cd_gets_the_same_objects_with_the_same_waves(stored):
    def without_our_wave(path):
        objects = load(path.read_text())
        for item in objects:
            annotations(item).pop("hookfilter/wave", None)
        return sorted(objects, key=label)
    hookfilter(*COMMANDS["argocd.yaml"], cwd=stored)
    assert without_our_wave(stored / "argocd.yaml") == without_our_wave(RELEASED / "argocd.yaml")


@pytest.mark.parametrize("name", STREAMS)
def test_a_filtered_stream_passes_through_unchanged(name):
    def documents(text):
        return sorted(text.split("---\n"))
    flags = COMMANDS[name][:2]
    assert documents(hookfilter(*flags, RELEASED / name).out) == documents(
        (RELEASED / name).read_text())


@pytest.mark.parametrize("name, event", [("bundles", "install"), ("per-object", "upgrade")])
def test_a_directory_is_input(name, event):
    assert hookfilter("-e", event, RELEASED / name).objects == load(
        (RELEASED / f"{event}.yaml").read_text())


def test_a_task_that_joins_main_leaves_its_kustomization_behind_and_empty(stored):
    directory = stored / "flux-overtaken"
    hookfilter(*COMMANDS["flux-overtaken"], cwd=stored)
    assert chain_in(directory).keys() == chain_in(RELEASED / "flux-overtaken").keys()
    assert chain_in(directory)["shop-post-create-database"]["dependsOn"] == [{"name": "shop-main"}]
    assert list(files_in(directory / "post-create-database")) == ["kustomization.yaml"]
    assert list(directory.glob("main/job-create-database-*"))
    again = hookfilter(*COMMANDS["flux-overtaken"], "--dry-run", cwd=stored)
    assert again.out.startswith("nothing")

    shutil.rmtree(directory / "post-create-database")
    hookfilter(*COMMANDS["flux-overtaken"], cwd=stored)
    assert list(chain_in(directory)) == ["shop-main"]


def test_a_task_that_goes_ahead_of_main_keeps_its_kustomization(tmp_path):
    hookfilter("split", "--layout=flux", "-o", tmp_path, "-n", "app",
               FIXTURES / "order/earlier-task-overtaken.yaml")
    assert list(chain_in(tmp_path)) == ["release-post-create-database", "release-main"]
