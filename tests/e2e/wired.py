"""Charts from a seed whose objects depend on each other, each with the truth about how."""

import objects as make
from models.cluster import Truth, key_of

TASK_EVENTS = [make.POST] * 4 + [make.PRE] * 3 + ["post-install", "pre-install", "post-upgrade"]
SECRETS = "external-secrets.io/v1"


class Wiring:
    """Adds parts one by one. Each relies on some of the earlier ones, so some order works."""

    def __init__(self, rng):
        self.rng, self.chart, self.truth = rng, [], Truth()
        self.servers, self.tasks, self.secrets = [], [], []
        self.free = []  # The servers that can start before any task has run.

    def add(self, item, needs=()):
        self.chart.append(item)
        self.truth.needs[key_of(item)] = list(needs)
        return key_of(item)

    def some(self, candidates, chance):
        return self.rng.sample(candidates, 1) if candidates and self.rng.random() < chance else []

    def pod(self, name, hook):
        """The options of a Pod that relies on earlier parts, and the keys that it really needs."""
        options, needs = {"image": f"example.com/{name}:1"}, []
        for secret, key in self.some(self.secrets, 0.4):
            options["secret"] = secret
            needs.append(key)
        if self.rng.random() < 0.4:
            options["account"] = name
            events = self.rng.choice([None, hook])
            needs += [self.add(item) for item in (
                make.account(name, events), make.role(name, events),
                make.binding(name, name, self.rng.choice([None, hook])))]
        for server in self.some(self.servers, 0.5):
            options["init"] = ["sh", "-c", f"until nc -z {server[0][2]} 80; do sleep 1; done"]
            needs += server
        for task in self.some(self.tasks, 0.5 * ("init" not in options)):
            options["init"] = ["job", task[2]]  # The models read this wait from the Pod.
        return options, needs

    def server(self, name):
        options, needs = self.pod(name, None)
        keys = [self.add(make.service(name)), self.add(make.deployment(name, **options), needs)]
        self.servers.append(keys)
        if "init" not in options:
            self.free.append(keys)
        return keys

    def task(self, name, args=None):
        hook = self.rng.choice([make.PRE, make.POST] if args else TASK_EVENTS)
        options, needs = self.pod(name, hook)
        # Under Helm a post task finds all of main, so its manifest need not show what it calls.
        for server in self.some(self.free, 0.5 * hook.startswith("post")):
            needs += server
        key = self.add(make.job(name, hook, weight=self.rng.choice([None, -5, 3]), args=args,
                                **options), needs)
        if hook in (make.PRE, make.POST):
            self.tasks.append(key)
        return key

    def provider(self, name):
        token = self.add(make.secret(f"{name}-token"))
        store = self.add(make.make(SECRETS, "SecretStore", name, spec={"provider": {"vault": {
            "auth": {"tokenSecretRef": {"name": token[2], "key": "password"}}}}}), [token])
        self.secrets.append((name, self.add(make.make(SECRETS, "ExternalSecret", name, spec={
            "secretStoreRef": {"name": name}, "target": {"name": name}}), [store])))

    def operator(self, name):
        self.truth.definers["Ant"] = self.add(make.crd("Ant"))
        backend = self.server(name)
        webhook = make.webhook(name, "ants")
        webhook["webhooks"][0]["clientConfig"]["service"]["namespace"] = "demo"
        self.truth.webhooks[self.add(webhook)] = ("Ant", backend)
        self.add(make.make("example.com/v1", "Ant", "queen", spec={}))

    def installer(self, name):
        self.truth.definers["Bee"] = self.task(
            name, ["sh", "-c", "kubectl apply -f /crds/bees.hive.example.org.yaml"])
        self.add(make.make("hive.example.org/v1", "Bee", "drone", spec={}))


def wired_chart(rng):
    wiring = Wiring(rng)
    parts = [(wiring.server, name) for name in ("store", "api", "web")]
    parts += [(wiring.task, name) for name in ("a-load", "k-fill", "z-announce")]
    parts += [(wiring.provider, "keys"), (wiring.operator, "op"), (wiring.installer, "add-crds")]
    for add, name in rng.sample(parts, rng.randint(3, len(parts))):
        add(name)
    return rng.sample(wiring.chart, len(wiring.chart)), wiring.truth
