"""cluster-stack-operator's two stages, with the restart that follows a wait."""

from models.cluster import Stop, in_apply_order, key_of
from support import load

INSTALL, UPGRADE = "AfterControlPlaneInitialized", "BeforeClusterUpgrade"


def read_cso(directory):
    """For each stage, its steps, each with the objects of its chart."""
    def rendered(name):
        texts = [path.read_text() for path in sorted(directory.glob(f"{name}/templates/*"))]
        return load("\n---\n".join(texts).replace('{{ "{{" }}', "{{"))
    stages = load((directory / "clusteraddon.yaml").read_text())[0]["addonStages"]
    charts = {step["name"]: None for steps in stages.values() for step in steps}
    charts = {name: rendered(name) for name in charts}
    return {stage: [{**step, "items": charts[step["name"]]} for step in steps]
            for stage, steps in stages.items()}


def applied_by(steps):
    return {key_of(item) for step in steps if step["action"] == "apply" for item in step["items"]}


class Operator:
    @staticmethod
    def needs_a_hand(_task):
        return True

    def __init__(self, cluster, restarts=True):
        self.cluster, self.restarts = cluster, restarts
        self.installed = None

    def deploy(self, stages):
        """The same release again is an upgrade of Kubernetes alone."""
        steps = stages[UPGRADE if self.installed else INSTALL]
        has_restarted = self.restarts and self._run(steps, until_first_wait=True)
        self._run(steps)
        if self.installed and not has_restarted:
            for key in applied_by(self.installed[INSTALL]) - applied_by(steps):
                self.cluster.delete(key, orphan=True)
        self.installed = stages

    def idle(self, _stages):
        return []

    def delete(self, _stages):
        """The operator runs no stage. The add-on goes with its cluster."""
        self.cluster.live.clear()

    def _run(self, steps, until_first_wait=False):
        """Returns whether it has stopped at a wait."""
        for step in steps:
            for item in in_apply_order(step["items"]):
                if "name" not in item["metadata"]:
                    raise Stop("fails", [key_of(item)])
                if step["action"] == "apply":
                    self.cluster.apply(item)
                else:
                    self.cluster.delete(key_of(item), orphan=True)
            named = {(one["kind"], one["name"])
                     for one in step.get("waitForPostCondition", {}).get("objects", [])}
            keys = [key for key in self.cluster.live if (key[0], key[2]) in named]
            if len(keys) < len(named):
                raise Stop("hangs", [])
            if until_first_wait and any(self.cluster.live[key].state != "ready" for key in keys
                                        if key[0] != "CustomResourceDefinition"):
                return True
            if keys and not until_first_wait:
                self.cluster.wait_for(keys)
        return False
