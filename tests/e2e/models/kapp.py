"""kapp's diff, its graph of changes, and its strategies."""

from models.cluster import Stop, in_apply_order, key_of
from oracle import kapp_values
from support import annotations, is_kapp_config

KAPP = "kapp.k14s.io/"


class Kapp:
    @staticmethod
    def needs_a_hand(_task):
        return False

    def __init__(self, cluster, reads_config=True):
        """No ytt runs here. With `reads_config`, a Config has the effect that the manual gives."""
        self.cluster, self.reads_config = cluster, reads_config

    def deploy(self, output, app="app", patch=False):
        has_config = self.reads_config and any(map(is_kapp_config, output))
        items = {key_of(item): item for item in in_apply_order(output)
                 if not is_kapp_config(item)}
        if unknown := self.cluster.with_unknown_kinds(list(items.values())):
            raise Stop("fails", list(map(key_of, unknown)))
        if foreign := [key for key in items.keys() & self.cluster.live.keys()
                       if self.cluster.live[key].owner not in (app, None)]:
            raise Stop("fails", foreign)
        if nameless := [key for key, item in items.items() if "name" not in item["metadata"]]:
            raise Stop("fails", nameless)
        if not items and not patch:
            raise Stop("fails", [])
        rules = [rule for item in output if has_config and is_kapp_config(item)
                 for binding in item["changeRuleBindings"] for rule in binding["rules"]]
        changes = {key: strategy for key, item in items.items()
                   if (strategy := self._strategy(key, item, has_config)) is not None}
        holding = {key for key in changes for group in kapp_values(items[key], "change-group")
                   if f"delete after upserting {group}" in rules}
        for done in self._converge(items, changes, app):
            if not patch and holding <= done:
                self._remove(app, staying=items)
        self._wait([key for key in items if key not in changes])

    def idle(self, _output):
        return []

    def delete(self, output):
        """By the recipe. `output.farewell` is what it makes of each bundle of delete hooks."""
        for bundle in ("pre-delete", "post-delete"):
            if bundle in output.farewell:
                self.deploy(output.farewell[bundle], **output.farewell_flags)
            self._remove("app", staying=())

    def _strategy(self, key, item, has_config):
        """How the object is updated, or None if it does not change."""
        live, marks = self.cluster.live.get(key), annotations(item)
        strategy = marks.get(KAPP + "update-strategy", "")
        if live is None:
            return ""
        if KAPP + "nonce" not in marks or (has_config and live.state == "ready"):
            return None if live.item == item and live.owner and not live.is_filled else strategy
        if has_config:
            is_same = live.marks.get("hookfilter/checksum") == marks["hookfilter/checksum"]
            return "skip" if live.state == "pending" and is_same else "always-replace"
        return strategy

    def _converge(self, items, changes, app):
        """Yields the changes that are done, at the start and whenever there are more."""
        groups = {}
        for key in changes:
            for group in kapp_values(items[key], "change-group"):
                groups.setdefault(f"upsert after upserting {group}", set()).add(key)
        blocked, started, done = dict(changes), set(), set()
        yield done
        while len(done) < len(changes):
            for key, strategy in list(blocked.items()):
                rules = kapp_values(items[key], "change-rule")
                if all(groups.get(rule, set()) <= done for rule in rules):
                    self._upsert(key, items[key], strategy, app)
                    started.add(key)
                    del blocked[key]
            try:
                self._wait(started - done)
                done |= started
            except Stop as stop:
                if stop.how == "fails" or started - done == set(stop.keys):
                    raise
                done |= started - set(stop.keys)
            yield done

    def _upsert(self, key, item, strategy, app):
        if strategy == "always-replace":
            self.cluster.delete(key)
        if strategy != "skip":
            self.cluster.apply(item, replace=strategy == "fallback-on-replace")
        self.cluster.live[key].owner = app

    def _wait(self, keys):
        self.cluster.wait_for([key for key in keys if key[0] != "PersistentVolumeClaim"])

    def _remove(self, app, staying):
        for key, live in list(self.cluster.live.items()):
            if live.owner != app or key in staying:
                continue
            if live.marks.get(KAPP + "delete-strategy") == "orphan":
                live.owner = None
            else:
                self.cluster.delete(key)
