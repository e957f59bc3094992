"""The chart fixtures/charts/shop, and the commands that keep a record of it."""

import functools

from control_plane import wait_until
from objects import RBAC, make, role
from support import CHARTS, FIXTURES, hookfilter, run, tool

SHOP = CHARTS / "shop"
LASTING = {"ConfigMap/settings", "Secret/login", "Deployment/web", "Job/migrate",
           "ServiceAccount/migrate"}
KEPT = {"ConfigMap/licence", "PersistentVolumeClaim/cache"}
AFTER_INSTALL = LASTING | KEPT | {"Deployment/scanner", "ServiceAccount/runner"}
AFTER_UPGRADE = LASTING | KEPT | {"ServiceAccount/web"}
# Only the chart's first revision has a token, so an upgrade needs this flag to drop it.
DROP_TOKEN = "--secrets=Secret/login/token=overwrite"


@functools.cache
def shop(revision):
    return run(tool("helm3"), "template", "app", SHOP, f"--set=revision={revision}").out


def lifecycle(name):
    """The text of one of fixtures/lifecycle, whose first lines give the right result."""
    return (FIXTURES / "lifecycle" / f"{name}.yaml").read_text()


def deploy(ns, stdin, *flags, release="app", **options):
    return hookfilter("apply", "--release", release, "-n", ns, *flags, stdin=stdin, **options)


def diff(ns, stdin, *flags, **options):
    return hookfilter("diff", "--release=app", "-n", ns, *flags, stdin=stdin, **options)


def uninstall(ns, *flags, **options):
    return hookfilter("delete", "--release=app", "-n", ns, "--yes", *flags, **options)


def kubectl(ns, *words, **options):
    return run(tool("kubectl"), "-n", ns, *words, **options)


def standings(ns):
    """The latest run of each release in a namespace."""
    releases = hookfilter("list", "-n", ns, "--format=json").json["releases"]
    return {one["name"]: f"{one['event']} {one['state']}" for one in releases}


def with_role(cluster, ns, rules):
    """The environment of a user who has only these rules, which let them get Secrets."""
    kubectl(ns, "apply", "-f", "-", stdin=[role("ci", rules=rules), make(
        f"{RBAC}/v1", "RoleBinding", "ci", roleRef={"kind": "Role", "name": "ci"},
        subjects=[{"kind": "User", "name": "nobody"}])])
    env = {"KUBECONFIG": cluster.write_kubeconfig("nobody")}
    wait_until(lambda: kubectl(ns, "auth", "can-i", "get", "secret", env=env, code=None).code == 0)
    return env
