"""Flux's kustomize-controller, given a chain of Kustomizations."""

import copy

from models.cluster import NAMESPACE, Stop, in_apply_order, key_of
from support import annotations, load

FLUX = "kustomize.toolkit.fluxcd.io/"


def read_flux(directory):
    """The name, the spec and the objects of each Kustomization, in the order of `dependsOn`."""
    chain = []
    for link in load((directory / "flux-kustomizations.yaml").read_text()):
        spec = link["spec"]
        assert spec.get("dependsOn", [])[:1] == [{"name": name} for name, _, _ in chain[-1:]]
        folder = directory / spec["path"].rsplit("/", 1)[1]
        files = load((folder / "kustomization.yaml").read_text())[0]["resources"]
        chain.append((link["metadata"]["name"], spec,
                      load("".join((folder / name).read_text() for name in files))))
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
    needs_a_hand = True

    def __init__(self, cluster):
        self.cluster = cluster

    def deploy(self, chain):
        self._prune(lambda key, owner: owner not in [name for name, _, _ in chain])
        for name, spec, items in chain:
            self._reconcile(name, spec, in_apply_order(items))

    def idle(self, chain):
        self.deploy(chain)
        return []

    def delete(self, _chain):
        self._prune(lambda key, owner: True)

    def _reconcile(self, name, spec, items):
        keys = [key_of(item) for item in items]
        if len(set(keys)) < len(keys) or any("name" not in item["metadata"] for item in items):
            raise Stop("fails", keys)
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
        judges_pods = any(check["kind"] == "Pod" for check in spec.get("healthCheckExprs", []))
        self.cluster.wait_for([key for key in (applied if spec["wait"] else named)
                               if judges_pods or key[0] != "Pod"])

    def _prune(self, is_stale):
        for key, live in list(self.cluster.live.items()):
            if is_stale(key, live.owner) and live.marks.get(FLUX + "prune") != "disabled":
                self.cluster.delete(key)
