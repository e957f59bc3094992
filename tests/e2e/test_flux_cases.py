"""The faults that Flux's controller has shown. Each fails in the model first, on stored output."""

import shutil

import pytest

from models.cluster import Cluster, Stop, Truth
from models.flux import Flux, read_flux
from objects import PRE, config_map, deployment, job, secret
from support import FIXTURES, files_in, hookfilter, label, run, tool

CASES = FIXTURES / "flux"
STORED = FIXTURES / "released/81f3b06/flux"
OWN_RULE = '{spec: {healthCheckExprs: [{apiVersion: v1, kind: Pod, current: "true"}]}}'
MIGRATE, SEED = ("Job", "demo", "migrate"), ("Job", "demo", "seed")


def split(directory, chart, *flags, code=0):
    return hookfilter("split", "--layout=flux", "-n", "demo", "--path=.", "-o", directory, *flags,
                      stdin=chart, code=code)


def case(name):
    return (CASES / f"{name}.yaml").read_text()


def flux_for(chains, truth=None):
    known = [item for chain in chains for _, _, items in chain for item in items]
    return Flux(Cluster(known, truth))


def deploys(flux, chain):
    try:
        flux.deploy(chain)
    except Stop:
        return False
    return True


def gets_through(chains):
    return deploys(flux_for(chains), chains[0])


def awaits_the_database(chains):
    flux = flux_for(chains, Truth(needs={("postgresql", "demo", "pg"): [("Node", "", "absent")]}))
    deploys(flux, chains[0])
    return MIGRATE not in flux.cluster.live


def recovers(chains):
    flux = flux_for(chains)
    live = flux.cluster.live
    flux.cluster.fails = lambda key: live[key].item["spec"]["activeDeadlineSeconds"] < 9
    return [deploys(flux, chain) for chain in chains] == [False, True]


def seeds_once(chains):
    flux = flux_for(chains)
    for chain in (*chains, chains[0], chains[0]):
        deploys(flux, chain)
    return flux.cluster.log.count(("start", SEED)) == 1


def keeps_its_last_name(chains):
    return chains[0][-1][0] == chains[1][-1][0]


def waits_for_the_new_task(chains):
    flux = flux_for(chains)
    flux.cluster.fails = lambda key: True
    for chain in chains:
        deploys(flux, chain)
    return "app:1" in str(flux.cluster.live["Deployment", "demo", "web"].item)


@pytest.mark.parametrize("name, is_right", [
    ("claim-of-cronjob", gets_through), ("database-not-awaited", awaits_the_database),
    ("deadline-raised", recovers), ("duplicate-health-check", gets_through),
    ("install-only-moves", seeds_once), ("last-name-changes", keeps_its_last_name),
    ("new-first-task", waits_for_the_new_task), ("pod-with-its-account", gets_through)])
def test_a_fault_is_reproduced_and_mended(name, is_right, tmp_path):
    assert not is_right([read_flux(path) for path in sorted(STORED.glob(f"{name}*"))])
    chains, flags = [], ["--kustomization", OWN_RULE] if "duplicate" in name else []
    for path in sorted(CASES.glob(f"{name}*")):
        split(tmp_path, path.read_text(), *flags)
        chains.append(read_flux(tmp_path))
        assert split(tmp_path, path.read_text(), "--dry-run", *flags).out.startswith("nothing")
    assert is_right(chains)


@pytest.mark.xfail(strict=True, reason="fixtures/flux/install-only-moves-1.yaml: a task for the "
                                       "install only stays when its release is removed")
def test_removing_a_release_removes_its_install_task(tmp_path):
    split(tmp_path, case("install-only-moves-1"))
    flux = flux_for([chain := read_flux(tmp_path)])
    flux.deploy(chain)
    flux.delete(chain, by_hand=False)
    assert SEED not in flux.cluster.live


def test_a_stored_job_runs_again_only_once_its_limits_change(tmp_path):
    directory = shutil.copytree(STORED / "deadline-raised-1", tmp_path / "app")
    stored = read_flux(directory)
    split(directory, case("deadline-raised-1"))
    assert read_flux(directory)[0][2] == stored[0][2]
    split(directory, case("deadline-raised-2"))
    assert recovers([stored, read_flux(directory)])


def test_a_stored_install_task_moves_only_once_it_is_annotated_by_hand(tmp_path):
    directory = shutil.copytree(STORED / "install-only-moves-1", tmp_path / "app")
    split(directory, case("install-only-moves-1"))
    assert "kubectl annotate -n demo Job/seed kustomize.toolkit.fluxcd.io/prune=disabled" in split(
        directory, case("install-only-moves-2"), code=1).err
    split(directory, case("install-only-moves-2"), "--protect-moves")
    split(directory, case("install-only-moves-2"))
    assert "Job/seed" in map(label, read_flux(directory)[0][2])


def test_support_joins_its_task_in_a_long_chain_unless_it_has_a_kustomization(tmp_path):
    def names(directory, count):
        scripts = [config_map(f"c{weight}", PRE, weight=weight) for weight in range(count)]
        split(directory, [*scripts, job("a", PRE, weight=9), deployment()])
        return [name.removeprefix("release-") for name, _, _ in read_flux(directory)]
    assert names(tmp_path / "new", 6) == ["pre-a", "main", "done"]
    assert names(tmp_path / "old", 1) == names(tmp_path / "old", 6) == [
        "pre-hooks-of-weight-0", "pre-a", "main", "done"]


def test_a_long_chain_gets_a_warning_or_asks_about_paths_and_not_commits(tmp_path):
    def paths(chart):
        assert "may never finish" not in split(tmp_path, chart, "--busy-repository").err
        return [spec["path"] for _, spec, _ in read_flux(tmp_path)]
    chart = case("long-chain-starves")
    assert "Kustomizations may never finish" in split(tmp_path, chart).err
    files = set(files_in(tmp_path))
    first, second = paths(chart), paths(chart.replace("name: t3\n", "name: t3\n  labels: {a: b}\n"))
    assert [a == b for a, b in zip(first, second)] == [True] * 2 + [False] * 7
    assert files < set(files_in(tmp_path))
    for path, (_, spec, _) in zip(second, read_flux(tmp_path)[1:]):
        assert f"endsWith('{path[1:]}')" in spec["dependsOn"][0]["readyExpr"]
    assert run(tool("kustomize"), "build", tmp_path / second[-2]).labels == ["Deployment/web"]


def test_no_path_shows_a_hash_of_a_secret(tmp_path):
    for value in ("one", "two"):
        split(tmp_path / value, [secret("s", value=value)], "--busy-repository")
    assert files_in(tmp_path / "one").keys() == files_in(tmp_path / "two").keys()
