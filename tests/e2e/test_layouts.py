"""What the Flux layout tells Flux, and the limits of the layout for cluster-stack-operator."""

import re

import pytest

from models.cso import read_cso
from models.flux import read_flux
from objects import POST, PRE, config_map, crd, deployment, job
from support import FIXTURES, hookfilter, label, load, run, tool

CASES = FIXTURES / "consumers"
CHART = [job("a", PRE), deployment()]
SOPS = "{spec: {decryption: {provider: sops}, dependsOn: [{name: database}], timeout: 20m}}"


def flux(directory, *flags, chart=CHART, **options):
    return hookfilter("split", "--layout=flux", "-n", "app", "-o", directory, *flags, stdin=chart,
                      **options)


def links_in(directory):
    return load((directory / "flux-kustomizations.yaml").read_text())


def test_flux_builds_other_namespaces_as_they_were_written(tmp_path):
    text = (CASES / "flux-other-namespaces.yaml").read_text()
    flux(tmp_path, chart=text)
    built = run(tool("flux"), "build", "kustomization", "release-main", "--dry-run", "--path",
                tmp_path / "main", "--kustomization-file", tmp_path / "flux-kustomizations.yaml")
    assert built.find("ClusterRoleBinding/")["subjects"][0]["namespace"] == "monitoring"
    assert built.find("APIService/")["spec"]["service"]["namespace"] == "platform"
    assert {label(item): item["metadata"]["namespace"] for item in built.objects
            if "namespace" in item["metadata"]} == {"ConfigMap/app": "app"}


def test_a_wave_with_an_install_only_task_names_all_that_it_waits_for(tmp_path):
    flux(tmp_path, chart=[job("db-init", "post-install"), deployment(), job("b", POST, weight=1)])
    (_, main, items), (_, post, _), _ = read_flux(tmp_path)
    assert (main["wait"], post["wait"], "healthChecks" in post) == (False, True, False)
    assert [f"{check['kind']}/{check['name']}" for check in main["healthChecks"]
            if check["namespace"] == "app"] == list(map(label, items))


def test_the_users_fields_are_merged_into_every_kustomization(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "kustomization:\n  metadata: {labels: {team: 'on'}}\n"
        "  spec: {serviceAccountName: deployer, retryInterval: null, timeout: 1m}\n")
    flux(tmp_path / "out", "--config", tmp_path / "c.yaml", "--kustomization", SOPS)
    first, second, _ = links_in(tmp_path / "out")
    for link in (first, second):
        spec = link["spec"]
        assert link["metadata"]["labels"] == {"team": "on"} and "retryInterval" not in spec
        assert (spec["decryption"], spec["serviceAccountName"], spec["timeout"]) == (
            {"provider": "sops"}, "deployer", "20m")
    assert first["spec"]["dependsOn"] == [{"name": "database"}]
    assert second["spec"]["dependsOn"] == [{"name": "release-pre-a"}, {"name": "database"}]


@pytest.mark.parametrize("fields, cause", [
    ("{timeout: 1m}", "expected a mapping of `metadata` and `spec`"),
    ("timeout", "expected a mapping"),
    ("{spec: {path: x}}", "spec.path cannot be set"),
    ("{spec: {dependsOn: null}}", "spec.dependsOn must be a list"),
    ("{spec: [", "--kustomization: ")])
def test_fields_that_would_break_the_chain_are_refused(tmp_path, fields, cause):
    assert cause in flux(tmp_path / "out", "--kustomization", fields, code=2).err
    assert not (tmp_path / "out").exists()


def test_a_setting_is_not_overwritten_in_silence(tmp_path):
    flux(tmp_path, "--kustomization", SOPS)
    before = links_in(tmp_path)
    result = flux(tmp_path, "--strict", code=1)
    assert "its own spec.decryption, spec.dependsOn, spec.timeout, which" in result.err
    assert links_in(tmp_path) == before
    flux(tmp_path, "--strict", "--kustomization", SOPS.replace("20m", "30m"))


def cso(directory, chart, *flags, **options):
    return hookfilter("split", "--layout=cso", "-o", directory, *flags, stdin=chart, **options)


def test_the_slots_that_the_error_asks_for_are_enough(tmp_path):
    chart = [job(f"{events}-{number}", events) for number in range(7)
             for events in ("pre-install", "post-install", "post-upgrade")[max(0, number - 4):]]
    (slots,) = re.findall(r": (--slots \d+)", cso(tmp_path, chart, code=2).err)
    assert slots == "--slots 7"
    cso(tmp_path, chart, *slots.split())


def test_many_crds_are_awaited_in_parts_by_the_same_steps(tmp_path):
    def steps(count, *flags):
        cso(tmp_path, [crd(f"K{number}") for number in range(count)] + CHART, *flags)
        return next(iter(read_cso(tmp_path).values()))
    few, many = steps(1), steps(700)
    assert [step["name"] for step in few] == [step["name"] for step in many]
    parts = [step[key]["objects"] for step in many[:3]
             for key in ("waitForPreCondition", "waitForPostCondition") if key in step]
    assert list(map(len, parts)) == [300, 300, 100, 1]
    assert len({one["name"] for part in parts for one in part}) == 701
    too_many = [crd(f"K{number}") for number in range(1201)]
    assert "add 1 to --slots" in cso(tmp_path, too_many, "--slots=0", code=2).err


def test_foreign_namespaces_get_one_warning(tmp_path):
    chart = [config_map("a", ns="x"), config_map("b", ns="y"), job("c", "pre-upgrade", ns="x"),
             job("d", "test", ns="x"), config_map("e", ns="kube-system")]
    (line,) = [line for line in cso(tmp_path, chart).err.splitlines() if "foreign-name" in line]
    assert "(one of 3 objects)" in line
