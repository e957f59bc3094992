"""An object that moves within a `split` directory must not be pruned by its old owner."""

import shutil

import pytest

from objects import POST, PRE, claim, config_map, deployment, job, make, secret, service
from support import annotations, case, files_in, hookfilter, label, load, loss

FLUX = "kustomize.toolkit.fluxcd.io/"
PRUNE = FLUX + "prune"


@pytest.fixture
def split(tmp_path):
    def run(layout, chart, *flags, code=0):
        return hookfilter("split", "--layout", layout, "-n", "default", "-o", tmp_path, *flags,
                          stdin=chart, code=code)
    return run


def owners(folder):
    return {path.name: path.parent.name.split("_")[0] for path in folder.glob("*/*-*.yaml")}


# Without the rule, the directory is as a release that lacked it wrote it.
@pytest.mark.parametrize("name, rule", [
    ("pre-upgrade-calls-service", "late-service"), ("webhook-and-its-resource", "early-webhook"),
    ("claim-of-post-task", "idle-claim"), ("crd-from-subscription", "late-crd")])
def test_flux_gets_a_move_only_after_the_safe_steps(name, rule, split, tmp_path):
    split("flux", case(name), "--disable", rule)
    before, old_owners = files_in(tmp_path), owners(tmp_path)
    assert "1. run this command with --protect-moves" in split("flux", case(name), code=1).err
    assert files_in(tmp_path) == before

    split("flux", case(name), "--protect-moves")
    protected = files_in(tmp_path)
    assert protected.keys() == before.keys()
    split("flux", case(name))
    moved = {f"{owner}/{file}" for file, owner in old_owners.items()
             if owners(tmp_path)[file] != owner}
    assert moved and all(annotations(load(protected[path])[0])[PRUNE] == "disabled"
                         for path in moved)
    assert {path for path in before if before[path] != protected[path]} <= moved
    assert split("flux", case(name), "--dry-run").out.startswith("nothing")


@pytest.mark.parametrize("where", ["pre", "post"])
def test_the_users_own_move_is_guarded_too_and_a_secret_stays_private(where, split, tmp_path):
    chart = [claim("data"), secret("key"), deployment()]
    split("flux", chart)
    move = f"--move=.*/(data|key)={where}"
    assert "PersistentVolumeClaim/data" in split("flux", chart, move, code=1).err
    split("flux", chart, move, "--protect-moves")
    assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("main/secret-*")] == [0o600]
    split("flux", chart, move)


def test_an_object_may_go_to_a_kustomization_that_its_owner_has_always_waited_for(split, tmp_path):
    split("flux", case("pre-task-needs-database"), "--disable=late-service")
    split("flux", case("pre-task-needs-database"))
    assert list(tmp_path.glob("pre-migrate-needs*/statefulset-*"))


def test_a_task_that_leaves_main_is_not_run_again(split):
    chart = [job("app-init", POST), deployment()]
    split("flux", chart)
    assert "Job/app-init would move" in split("flux", chart, "--disable=wait-deadlock", code=1).err


def test_an_object_that_returns_to_main_keeps_its_old_owner_until_the_user_removes_it(split,
                                                                                      tmp_path):
    chart = case("crd-from-subscription")
    split("flux", chart)
    assert PRUNE not in "".join(path.read_text() for path in tmp_path.glob("post-main/*"))
    for _ in range(2):
        split("flux", chart, "--disable=late-crd")
        assert list(files_in(tmp_path / "post-main")) == ["kustomization.yaml"]
    shutil.rmtree(tmp_path / "post-main")
    split("flux", chart, "--disable=late-crd")
    assert "post-main" not in (tmp_path / "flux-kustomizations.yaml").read_text()


def written(folder, name):
    (item,) = [item for path in folder.glob("*/*-*.yaml") for item in load(path.read_text())
               if label(item) == name]
    return item


@pytest.mark.parametrize("flag", ["--name=shop", "--flux-namespace=apps"])
def test_a_chain_is_renamed_only_once_the_old_one_orphans_its_objects(split, tmp_path, flag):
    chart = loss("renamed-chain")
    split("flux", chart, "--name=app")
    before = files_in(tmp_path)
    assert "--protect-moves" in split("flux", chart, "--name=app", flag, code=1).err
    assert files_in(tmp_path) == before
    split("flux", chart, "--name=app", flag, "--protect-moves")
    assert {(link["metadata"]["name"], link["spec"]["deletionPolicy"])
            for link in load((tmp_path / "flux-kustomizations.yaml").read_text())} == {
                ("app-pre-seed", "Orphan"), ("app-main", "Orphan"), ("app-done", "Orphan")}
    split("flux", chart, "--name=app", flag)
    assert "Orphan" not in (tmp_path / "flux-kustomizations.yaml").read_text()


def test_data_that_has_moved_is_safe_from_a_revert(split, tmp_path):
    for version in "122":
        split("flux", loss(f"revert-prunes-claim-{version}"))
        assert annotations(written(tmp_path, "PersistentVolumeClaim/data"))[PRUNE] == "disabled"
    assert list(tmp_path.glob("main/persistentvolumeclaim-*"))


def test_a_durable_secret_is_never_replaced_by_force(split, tmp_path):
    for version in "12":
        chart = loss(f"force-deletes-secret-{version}")
        split("flux", chart)
        assert FLUX + "force" not in annotations(written(tmp_path, "Secret/key"))
        assert "force" not in (tmp_path / "flux-kustomizations.yaml").read_text()
        assert "fallback-on-replace" not in hookfilter("-t", "kapp", stdin=chart).out


@pytest.mark.parametrize("data, ssa, left", [
    ("", "Merge", None), ("data: {token: ''}", "IfNotPresent", {"token": ""}),
    ("data: {token: '', other: '', user: YQ==}", "Merge", {"other": "", "user": "YQ=="})])
def test_flux_leaves_what_a_task_writes_to_a_secret(split, tmp_path, data, ssa, left):
    chart = loss("secret-filled-by-kubectl").replace("{name: token}", "{name: token}\n" + data)
    split("flux", chart)
    token = written(tmp_path, "Secret/token")
    assert (annotations(token)[FLUX + "ssa"], token.get("data")) == (ssa, left)
    # An object that is created once keeps its first owner, which must never prune it.
    assert (PRUNE in annotations(token)) == (ssa == "IfNotPresent")


def test_support_may_change_its_kustomization(split):
    chart = [config_map("script", PRE), job("b", PRE, config="script")]
    split("flux", chart)
    split("flux", [*chart, job("a", PRE, config="script")])


def test_the_operators_upgrade_still_renders_what_the_install_has_moved(split, tmp_path):
    chart = [job("migrate", PRE, env={"DB_HOST": "store"}), service("store"), deployment("store")]
    split("cso", chart)
    assert list(tmp_path.glob("release-pre-install-1-objects/templates/deployment-store-*"))
    assert list(tmp_path.glob("release-main/templates/deployment-store-*"))


def test_an_object_does_not_leave_a_chart_that_the_operator_prunes(split, tmp_path):
    chart = case("crd-from-subscription")
    split("cso", chart, "--disable=late-crd")
    (tmp_path / "release-main/overwrite.yaml").write_text("values: ''\n")
    before = files_in(tmp_path)
    assert "1. delete release-main/overwrite.yaml" in split("cso", chart, code=1).err
    assert files_in(tmp_path) == before
    (tmp_path / "release-main/overwrite.yaml").unlink()
    split("cso", chart)


def test_a_provider_does_not_silently_leave_the_upgrade_stage(split):
    chart = [make("bitnami.com/v1alpha1", "SealedSecret", "key", "pre-install"),
             job("seed", "pre-install", secret="key")]
    split("cso", chart, "--role=SealedSecret/key=durable")
    assert "--role SealedSecret/key=durable" in split("cso", chart, code=1).err


@pytest.mark.parametrize("layout", ["flux", "cso"])
def test_an_object_that_will_not_be_pruned_is_named_when_the_chart_drops_it(layout, tmp_path):
    def split(chart, code=0):
        return hookfilter("split", "--strict", "--layout", layout, "-n", "kube-system",
                          "-o", tmp_path, stdin=chart, code=code)

    split([job("seed", PRE, args=["psql", "-h", "db"]), service("db", 5432), deployment("db"),
           deployment()])
    later = [job("seed", PRE), deployment()]
    assert "no longer has Deployment/db" in split(later, code=1).err
    for path in tmp_path.rglob("*-db-*.yaml"):
        path.unlink()
    split(later)
