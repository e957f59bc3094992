"""Helm's install, upgrade and uninstall."""

import itertools

from models.cluster import Stop, in_apply_order, key_of, runs_once
from oracle import events, helm_order
from support import annotations


def policies_of(item):
    text = annotations(item).get("helm.sh/hook-delete-policy", "before-hook-creation")
    return {word.strip() for word in text.split(",")}


class Helm:
    @staticmethod
    def needs_a_hand(_task):
        return True

    def __init__(self, cluster, waits=True):
        self.cluster, self.waits = cluster, waits
        self.is_installed = False
        self._numbers = itertools.count()

    def deploy(self, output):
        event = "upgrade" if self.is_installed else "install"
        main = {key_of(item): item for item in output if not events(item)}
        if unknown := self.cluster.with_unknown_kinds(list(main.values())):
            raise Stop("fails", list(map(key_of, unknown)))
        self._run_hooks(output, f"pre-{event}")
        for item in in_apply_order(main.values()):
            self.cluster.apply(item).owner = "release"
        self._remove(staying=main)
        if self.waits:
            self.cluster.wait_for([key for key in main if key[0] != "Job"])
        self._run_hooks(output, f"post-{event}")
        self.is_installed = True

    def idle(self, _output):
        return []

    def delete(self, output):
        self._run_hooks(output, "pre-delete")
        self._remove(staying=())
        self._run_hooks(output, "post-delete")

    def _run_hooks(self, output, event):
        # Among hooks of one weight and name, a task comes last.
        hooks = helm_order(sorted((item for item in output if event in events(item)),
                                  key=runs_once))
        hooks = [self._named(item) for item in hooks]
        for item in hooks:
            key = key_of(item)
            if "before-hook-creation" in policies_of(item) and key[0] != "CustomResourceDefinition":
                self.cluster.delete(key)
                self.cluster.wait_until_gone([key])
            self.cluster.apply(item)
            if runs_once(item):
                self.cluster.wait_for([key])
        self.cluster.settle()
        for item in hooks:
            if "hook-succeeded" in policies_of(item):
                self.cluster.delete(key_of(item))

    def _named(self, item):
        metadata = item["metadata"]
        name = metadata.get("name") or f"{metadata['generateName']}{next(self._numbers):05}"
        return {**item, "metadata": {**metadata, "name": name}}

    def _remove(self, staying):
        for key, live in list(self.cluster.live.items()):
            if live.owner and key not in staying and (
                    live.marks.get("helm.sh/resource-policy") != "keep"):
                self.cluster.delete(key)
