"""What users stored with an earlier release still opens, and its names stay."""

import re
import shutil

import pytest

from models.cso import read_cso
from models.flux import read_flux
from models.kapp import KAPP
from objects import POST, deployment, job
from oracle import CONSUMERS, OURS, bare
from support import ARGO, FIXTURES, annotations, files_in, hookfilter, is_kapp_config, label, load

RELEASED = FIXTURES / "released"
COMMANDS = {words[words.index("-o") + 1]: words
            for words in map(str.split, (RELEASED / "commands.txt").read_text().splitlines())}
CORRECTED = ("argocd.yaml", "kapp.yaml", "configured.yaml", "flux", "flux-overtaken", "cso",
             "upgrade.yaml", "bundles", "per-object")
# That release updated these before the pre-upgrade task. An upgrade now leaves them in main.
EXISTING = {"ConfigMap/settings", "PersistentVolumeClaim/scratch"}
STREAMS = [name for name in COMMANDS if name.endswith(".yaml") and name != "configured.yaml"]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def chain_in(directory):
    return {link["metadata"]["name"]: link["spec"]
            for link in load((directory / "flux-kustomizations.yaml").read_text())}


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in CORRECTED])
def test_the_same_command_leaves_the_same_files(stored, name):
    hookfilter(*COMMANDS[name], cwd=stored)
    assert files_in(stored) == files_in(RELEASED)


@pytest.mark.parametrize("name, key", [("argocd.yaml", ARGO + "sync-wave"),
                                       ("kapp.yaml", KAPP + "change-group.hookfilter")])
def test_a_corrected_stream_has_the_same_objects_in_the_same_waves(stored, name, key):
    def contents(path):
        objects = [item for item in load(path.read_text()) if not is_kapp_config(item)]
        return [(bare(item, OURS + CONSUMERS), annotations(item).get(key))
                for item in sorted(objects, key=label)]
    # By default Argo CD now gets a new name for an install-only task, and a wave for a waiter.
    flags = ["--run-once=false", "--ignore=Job/db-migrate=wait-deadlock",
             "--move=Job/db-migrate=main"]
    hookfilter(*COMMANDS[name], *(flags if name == "argocd.yaml" else []), cwd=stored)
    assert contents(stored / name) == contents(RELEASED / name)


@pytest.mark.parametrize("name, flags", [
    ("upgrade.yaml", []), ("per-object", []), ("configured.yaml", ["--config=config.yaml"])])
def test_an_upgrade_has_the_same_objects_in_the_same_bundles_but_for_what_exists(
        stored, name, flags):
    def contents(root):
        plan = hookfilter("plan", "--format=json", "-e", "upgrade", *flags, name, cwd=root).json
        objects = hookfilter("-e", "upgrade", *flags, name, cwd=root).objects
        return ({label(item): bare(item, (*OURS, *CONSUMERS, "example.com/")) for item in objects},
                {f"{item['kind']}/{item['name']}": wave["bundle"]
                 for wave in plan["waves"] for item in wave["objects"]})
    objects, bundles = contents(RELEASED)
    hookfilter(*COMMANDS[name], cwd=stored)
    assert contents(stored) == (objects, {**bundles, **dict.fromkeys(EXISTING, "main")})


def test_of_the_bundles_only_that_of_the_upgrade_changes(stored):
    hookfilter(*COMMANDS["bundles"], cwd=stored)
    path = "bundles/hooks/pre-upgrade.hook"
    assert {**files_in(stored), path: ""} == {**files_in(RELEASED), path: ""}
    before, after = (set(map(label, load((root / path).read_text())))
                     for root in (RELEASED, stored))
    assert after == before - EXISTING


def test_flux_gets_the_same_kustomizations_and_builds_the_same_objects(stored):
    def built(directory):
        return [(name, spec.get("dependsOn"), [
            (bare(item, OURS + CONSUMERS).get("spec"), label(item),
             item["metadata"].get("namespace", spec.get("targetNamespace"))) for item in items])
            for name, spec, items in read_flux(directory)]
    result = hookfilter(*COMMANDS["flux"], cwd=stored)
    assert files_in(stored).keys() == {*files_in(RELEASED), "flux/done/kustomization.yaml"}
    assert built(stored / "flux")[:-1] == built(RELEASED / "flux")
    assert "overwrites" not in result.err


def test_the_operator_gets_the_same_steps_less_those_that_delete(stored):
    def applied(directory):
        return {stage: [(step["name"], [re.sub(r"-[0-9a-f]{8}$", "", label(item))
                                        for item in step["items"] if label(item) not in EXISTING])
                        for step in steps if step["action"] == "apply"]
                for stage, steps in read_cso(directory).items()}
    hookfilter(*COMMANDS["cso"], cwd=stored)
    assert applied(stored / "cso") == applied(RELEASED / "cso")
    assert "delete" not in (stored / "cso/clusteraddon.yaml").read_text()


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


def test_a_workload_joins_its_task_only_once_it_is_protected(stored):
    directory = stored / "flux-overtaken"
    command = COMMANDS["flux-overtaken"]
    assert "Deployment/web would move" in hookfilter(*command, cwd=stored, code=1).err
    hookfilter(*command, "--protect-moves", cwd=stored)
    hookfilter(*command, cwd=stored)
    assert list(chain_in(directory)) == [*chain_in(RELEASED / "flux-overtaken"),
                                         "shop-post-db-migrate", "shop-done"]
    assert list(directory.glob("post-db-migrate/deployment-web-*"))
    assert hookfilter(*command, "--dry-run", cwd=stored).out.startswith("nothing")


def test_a_task_that_joins_main_leaves_its_kustomization_behind_and_empty(tmp_path):
    def chain(*chart):
        hookfilter("split", "--layout=flux", "-o", tmp_path, "-n", "app", stdin=list(chart))
        return list(chain_in(tmp_path))
    waiting = deployment(init=["job", "load"]), job("load", POST)
    assert chain(deployment(), job("load", POST)) == chain(*waiting) == [
        "release-main", "release-post-load", "release-done"]
    assert list(files_in(tmp_path / "post-load")) == ["kustomization.yaml"]
    shutil.rmtree(tmp_path / "post-load")
    assert chain(*waiting) == ["release-main", "release-done"]


def test_a_task_that_goes_ahead_of_main_keeps_its_kustomization(tmp_path):
    hookfilter("split", "--layout=flux", "-o", tmp_path, "-n", "app",
               FIXTURES / "order/earlier-task-overtaken.yaml")
    assert list(chain_in(tmp_path)) == [
        "release-post-create-database", "release-main", "release-done"]
