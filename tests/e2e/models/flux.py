"""Flux's kustomize-controller, given a chain of Kustomizations."""

import contextlib
import copy
import itertools

from models.cluster import NAMESPACE, Stop, in_apply_order, is_custom, key_of, runs_once
from support import annotations, load

FLUX = "kustomize.toolkit.fluxcd.io/"


def resources_in(folder):
    names = load((folder / "kustomization.yaml").read_text())[0]["resources"]
    return [item for path in (folder / name for name in names)
            for item in (resources_in(path) if path.is_dir() else load(path.read_text()))]


def read_flux(directory):
    """The name, the spec and the objects of each Kustomization, in the order of `dependsOn`."""
    chain = []
    for link in load((directory / "flux-kustomizations.yaml").read_text()):
        spec = link["spec"]
        assert [one["name"] for one in spec.get("dependsOn", [])[:1]] == [
            name for name, _, _ in chain[-1:]]
        chain.append((link["metadata"]["name"], spec,
                      resources_in(directory / spec["path"].rsplit("/", 1)[1])))
    return chain


def built(item, spec):
    """What `targetNamespace` makes of an object."""
    if "targetNamespace" not in spec:
        return item
    item = copy.deepcopy(item)
    for subject in item.get("subjects", []):
        if subject["name"] == "default":
            subject["namespace"] = spec["targetNamespace"]
    return item


class Flux:
    @staticmethod
    def needs_a_hand(_task):
        return True

    def __init__(self, cluster):
        self.cluster = cluster
        self._specs = []

    def deploy(self, chain):
        # At worst each Kustomization sees the commit before its parent has given it the new spec.
        files = {spec.get("path"): items for _, spec, items in chain}
        specs = [(name, spec) for name, spec, _ in chain]
        old_specs, self._specs = self._specs, specs
        with contextlib.suppress(Stop):
            for name, spec in itertools.takewhile(lambda link: link[1].get("path") in files,
                                                  old_specs if old_specs != specs else []):
                self._reconcile(name, spec, in_apply_order(files[spec.get("path")]))
        self._prune(lambda key, owner: owner not in [name for name, _, _ in chain])
        for name, spec, items in chain:
            self._reconcile(name, spec, in_apply_order(items))

    def idle(self, chain):
        self.deploy(chain)
        return []

    def delete(self, _chain, by_hand=True):
        """With the recipe's last step, in which the user deletes the tasks for the install only."""
        self._prune(lambda key, owner: True)
        for key, live in list(self.cluster.live.items()):
            if by_hand and runs_once(live.item) and live.marks.get(FLUX + "ssa") == "IfNotPresent":
                self.cluster.delete(key)

    def _reconcile(self, name, spec, items):
        keys = [key_of(item) for item in items]
        rules = {check["kind"]: check["current"] for check in spec.get("healthCheckExprs", [])}
        if (len(set(keys)) < len(keys) or len(rules) < len(spec.get("healthCheckExprs", []))
                or any("name" not in item["metadata"] for item in items)):
            raise Stop("fails", keys)
        # It has the API server try them all first, and that refuses a Pod without its account.
        absent = self.cluster.known - self.cluster.live.keys()
        if refused := [key for key, item in zip(keys, items) if key[0] == "Pod" and (
                "ServiceAccount", key[1], item["spec"].get("serviceAccountName")) in absent]:
            raise Stop("fails", refused)
        applied = []
        for key, item in zip(keys, items):
            marks = annotations(item)
            if key not in self.cluster.live or marks.get(FLUX + "ssa") != "IfNotPresent":
                replaces = spec.get("force") or marks.get(FLUX + "force") == "enabled"
                self.cluster.apply(built(item, spec), replace=replaces).owner = name
                applied.append(key)
        if spec["prune"]:
            self._prune(lambda key, owner: owner == name and key not in keys)
        named = [(check["kind"], check.get("namespace", NAMESPACE), check["name"])
                 for check in spec.get("healthChecks", [])]
        # By its own rules Flux passes a Pod that has failed, and a custom resource with no status.
        unjudged = {"Pod", *(item["kind"] for item in items if is_custom(item))} - rules.keys()
        self.cluster.wait_for([key for key in (applied if spec["wait"] else named)
                               if key[0] not in unjudged and rules.get(key[0]) != "true"])

    def _prune(self, is_stale):
        self.cluster.delete_together([
            key for key, live in self.cluster.live.items()
            if is_stale(key, live.owner) and live.marks.get(FLUX + "prune") != "disabled"])
