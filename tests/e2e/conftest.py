import gc
import os

import pytest

from control_plane import ControlPlane
from relay import Relay
from support import BINARY, CORPUS_CHARTS, MORE_CHARTS, tool

gc.set_threshold(200_000)  # A large chart is a million objects, and none of them is garbage.


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path_factory):
    """No test sees the user's cluster, or Helm's or kubectl's files."""
    home = tmp_path_factory.getbasetemp() / "home"
    home.mkdir(exist_ok=True)
    for name in list(os.environ):
        if name.startswith(("HELM_", "KUBE", "XDG_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    # kubectl and Helm are started very often, and so take a third less time.
    monkeypatch.setenv("GOGC", "800")
    monkeypatch.setenv("GOMAXPROCS", "1")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("KUBECONFIG", os.devnull)
    monkeypatch.setenv("HELM_DATA_HOME", str(tmp_path_factory.mktemp("helm")))


@pytest.fixture
def use_tools(monkeypatch, tmp_path_factory):
    """Puts hookfilter and the named tools on PATH, as a user would have them."""
    def use(*names):
        folder = tmp_path_factory.mktemp("bin")
        for name in ("hookfilter", "kubectl-hookfilter"):
            (folder / name).symlink_to(BINARY)
        for name in names:
            (folder / tool(name).name).symlink_to(tool(name))
        monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return use


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def cluster(control_plane, own_environment, monkeypatch):
    """The real control plane, as the cluster of every tool that the test runs."""
    monkeypatch.setenv("KUBECONFIG", str(control_plane.kubeconfig))
    monkeypatch.setenv("KUBECTL", str(tool("kubectl")))
    return control_plane


@pytest.fixture
def relay(cluster, tmp_path_factory):
    relay = Relay(cluster, tmp_path_factory.mktemp("relay"))
    yield relay
    relay.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The slow tests go first, so that no process is left to finish alone."""
    for item in items:
        if "cluster" in item.fixturenames:
            item.add_marker("cluster")
    items.sort(key=lambda item: (not item.get_closest_marker("xdist_group"),
                                 not item.get_closest_marker("cluster")))


def pytest_generate_tests(metafunc):
    for name, charts in (("chart", CORPUS_CHARTS), ("any_chart", CORPUS_CHARTS + MORE_CHARTS)):
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, charts, ids=[path.stem for path in charts])
