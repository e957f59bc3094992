"""A real etcd, API server and controller manager on loopback, with a stand-in for the node.

No container runs. The stand-in gives each Pod the status that its image asks for: `fail` fails,
`hang` stays pending, `missing` cannot be pulled, and anything else succeeds or becomes ready. A Pod
with an init container whose arguments are `job NAME`, or with the annotation `test/needs-job`, is
held back until that Job has stood completed for a second: a real one polls, and misses a Job that
is deleted as soon as it ends. A Pod with the annotation `test/seconds` takes that long, and one
with the variable DB_HOST fails unless a ready Pod answers at that Service.
"""

import contextlib
import functools
import http.client
import itertools
import json
import os
import secrets
import signal
import socket
import ssl
import subprocess
import threading
import time

from support import dump, run, tool

CONTROLLERS = ("job,ttl-after-finished,serviceaccount,garbagecollector,deployment,replicaset,"
               "statefulset,namespace,clusterrole-aggregation")
COMMON_RESOURCES = {
    "api/v1": ("configmaps", "secrets", "serviceaccounts", "persistentvolumeclaims", "pods",
               "services"),
    "apis/rbac.authorization.k8s.io/v1": ("roles", "rolebindings"),
    "apis/apps/v1": ("deployments",), "apis/batch/v1": ("jobs",)}
RECORDS = ("sh.helm.release", "hookfilter.release.")
# Real charts register webhooks and APIServices.
DIALLING_NOTHING = (
    "--enable-aggregator-routing=true",
    "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class ControlPlane:
    def __init__(self, folder, calls_webhooks=False):
        """If it calls webhooks, it does so at their Service's address, which is on loopback."""
        self._calls_webhooks = calls_webhooks
        self._pending, self._first_seen = {}, {}
        self.folder = folder
        self.port = free_port()
        self.tokens = {user: secrets.token_hex() for user in ("client", "system", "nobody")}
        self.kubeconfig = folder / "client.kubeconfig"
        self.started_pods = []
        self._seen_completed = {}
        self._processes = {}
        self._connections = {}
        self._writes, self._audited = [], 0
        self._stack = contextlib.ExitStack()
        self._numbers = itertools.count()
        self._stopping = threading.Event()

    def __enter__(self):
        with self._stack as stack:
            self._start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def request(self, path, method="GET", body=None):
        """The status and the JSON of one call, as a user whose calls the audit log omits."""
        headers = {"Authorization": f"Bearer {self.tokens['system']}", "Content-Type":
                   "application/merge-patch+json" if method == "PATCH" else "application/json"}
        # A handshake costs more than the call, so each thread keeps its connection.
        connection, used = self._connections.pop(threading.get_ident(), (None, 0))
        if connection is None or time.monotonic() - used > 30:  # The server closes an idle one.
            connection = self._connect()
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read()
        self._connections[threading.get_ident()] = connection, time.monotonic()
        return response.status, json.loads(text) if text.startswith(b"{") else None

    def namespace(self):
        """A new namespace, ready for Pods."""
        name = f"ns{next(self._numbers)}"
        self.request("/api/v1/namespaces", "POST", {"metadata": {"name": name}})
        wait_until(lambda: self._answers(f"/api/v1/namespaces/{name}/serviceaccounts/default"))
        return name

    def get(self, namespace, what):
        result = run(tool("kubectl"), "get", what, "-n", namespace, "-o", "json").json
        return result.get("items", result)

    def contents(self, namespace):
        """The labels of what clients have made in a namespace."""
        lists = [self.request(f"/{api}/namespaces/{namespace}/{resource}")[1]
                 for api, resources in COMMON_RESOURCES.items() for resource in resources]
        labels = {f"{found['kind'].removesuffix('List')}/{item['metadata']['name']}"
                  for found in lists for item in found["items"]
                  if "generateName" not in item["metadata"]
                  and not item["metadata"]["name"].startswith(RECORDS)}
        return labels - {"ServiceAccount/default"}

    def has_run(self, namespace, prefix):
        return any(ns == namespace and pod.startswith(prefix) for ns, pod in self.started_pods)

    def serves(self, namespace, service):
        """Whether the Service exists and selects a running Pod."""
        code, found = self.request(f"/api/v1/namespaces/{namespace}/services/{service}")
        if code != 200:
            return False
        selector = ",".join(f"{key}%3D{value}" for key, value in found["spec"]["selector"].items())
        _, pods = self.request(f"/api/v1/namespaces/{namespace}/pods?labelSelector={selector}")
        return any(pod["status"]["phase"] == "Running" for pod in pods["items"])

    def writes(self):
        """The client's writes that the server has carried out, in order."""
        with open(self.folder / "audit.log", "rb") as log:
            log.seek(self._audited)
            lines = log.read().split(b"\n")[:-1]
        self._audited += sum(len(line) + 1 for line in lines)
        self._writes += [event for event in map(json.loads, lines)
                         if event["responseStatus"]["code"] < 300
                         and "dryRun=" not in event["requestURI"]]
        return list(self._writes)

    @contextlib.contextmanager
    def unwritten(self):
        """Checks that the client writes nothing meanwhile."""
        before = len(self.writes())
        yield
        assert self.writes()[before:] == []

    def define(self, *kinds, scope="Namespaced"):
        """Installs a CRD that takes any field for each "GROUP/VERSION/Kind"."""
        crds = []
        for group, version, kind in (text.split("/") for text in kinds):
            plural = kind.lower() + "s"
            schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
            crds.append({
                "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                "metadata": {"name": f"{plural}.{group}"},
                "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
                         "versions": [{"name": version, "served": True, "storage": True,
                                       "schema": {"openAPIV3Schema": schema}}]}})
        run(tool("kubectl"), "apply", "-f", "-", stdin=crds)
        run(tool("kubectl"), "wait", "--for=condition=Established", "-f", "-", stdin=crds)

    def audit(self, namespace):
        """The client's creates and deletes in a namespace, in order."""
        actions = []
        for event in self.writes():
            target, code = event["objectRef"], event["responseStatus"]["code"]
            name = target.get("name", "")
            if target.get("namespace") != namespace or name.startswith(RECORDS):
                continue
            if code == 201 or event["verb"] == "delete":
                verb = "create" if code == 201 else "delete"
                actions.append(f"{verb} {target['resource']}/{name}")
        return actions

    def pause(self):
        """The API server goes on taking connections, and answers none."""
        self._processes["kube-apiserver"].send_signal(signal.SIGSTOP)

    def resume(self):
        self._processes["kube-apiserver"].send_signal(signal.SIGCONT)

    def restart(self):
        """Kills the API server, and starts it again."""
        old = self._processes["kube-apiserver"]
        old.kill()
        old.wait()
        self._spawn("kube-apiserver", *old.args[1:])
        wait_until(lambda: self._answers("/readyz"))

    def write_kubeconfig(self, user, credentials=None):
        path = self.folder / f"{user}.kubeconfig"
        server = {"server": f"https://127.0.0.1:{self.port}",
                  "certificate-authority": str(self.folder / "apiserver.crt")}
        path.write_text(dump([{
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": user, "user": credentials or {"token": self.tokens[user]}}],
            "contexts": [{"name": name, "context": {"cluster": "test", "user": user}}
                         for name in ("test", "other")]}]))
        path.chmod(0o600)
        return path

    def connect(self):
        context = ssl.create_default_context(cafile=self.folder / "apiserver.crt")
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=context)

    def _connect(self):
        connection = self.connect()
        self._stack.callback(connection.close)
        return connection

    def _answers(self, path):
        with contextlib.suppress(OSError, http.client.HTTPException):
            return self.request(path)[0] == 200
        return False

    def _spawn(self, name, *flags):
        log = self._stack.enter_context(open(self.folder / f"{name}.log", "w"))
        process = subprocess.Popen([tool(name), *flags], stdout=log, stderr=log, cwd=self.folder,
                                   env={**os.environ, "GOGC": "400", "GOMAXPROCS": "1"})
        self._processes[name] = process
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)

    def _start(self):
        run("openssl", "genrsa", "-out", self.folder / "accounts.key", "2048")
        (self.folder / "tokens.csv").write_text("".join(
            f"{token},{user},{user},{'none' if user == 'nobody' else 'system:masters'}\n"
            for user, token in self.tokens.items()))
        (self.folder / "audit.yaml").write_text(dump([{
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
            "rules": [{"level": "Metadata", "users": ["client"],
                       "verbs": ["create", "patch", "update", "delete"]}]}]))
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._spawn("etcd", "--data-dir=etcd", "--unsafe-no-fsync",
                    f"--listen-client-urls={etcd}",
                    f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}",
                    f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
        self._spawn(
            "kube-apiserver", f"--etcd-servers={etcd}", f"--secure-port={self.port}",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--cert-dir=.",
            "--endpoint-reconciler-type=none", "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC", "--allow-privileged=true",
            "--service-account-issuer=test", "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=127.200.0.0/16",
            *([] if self._calls_webhooks else DIALLING_NOTHING),
            "--audit-policy-file=audit.yaml", "--audit-log-path=audit.log")
        wait_until(lambda: self._answers("/readyz"))
        self.write_kubeconfig("client")
        self._spawn("kube-controller-manager", f"--kubeconfig={self.write_kubeconfig('system')}",
                    "--leader-elect=false", "--secure-port=0", f"--controllers={CONTROLLERS}",
                    "--service-account-private-key-file=accounts.key")
        wait_until(lambda: self._answers("/api/v1/namespaces/default/serviceaccounts/default"))
        watch = self._connect()
        watch.request("GET", "/api/v1/pods?watch=true&resourceVersion=0&timeoutSeconds=86400"
                      "&fieldSelector=status.phase%3DPending",
                      headers={"Authorization": f"Bearer {self.tokens['system']}"})
        for work in (functools.partial(self._follow, watch.getresponse()), self._be_the_node):
            thread = threading.Thread(target=work)
            thread.start()
            self._stack.callback(thread.join)
        self._stack.callback(watch.sock.shutdown, socket.SHUT_RDWR)
        self._stack.callback(self._stopping.set)

    def _follow(self, events):
        """Keeps the pending Pods. To list them ten times a second would keep the server busy."""
        with contextlib.suppress(OSError, http.client.IncompleteRead):
            for event in map(json.loads, events):
                uid = event["object"]["metadata"]["uid"]
                if event["type"] == "DELETED":
                    del self._pending[uid]
                else:
                    self._pending[uid] = event["object"]

    def _be_the_node(self):
        started = set()
        while not self._stopping.wait(0.1):
            for uid, pod in self._pending.copy().items():
                namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
                if uid not in started and self._has_taken_its_time(pod["metadata"]) and (
                        status := self._status_for(namespace, pod)):
                    if "phase" in status:
                        started.add(uid)
                        self.started_pods.append((namespace, name))
                    elif "containerStatuses" in pod["status"]:
                        continue
                    self.request(f"/api/v1/namespaces/{namespace}/pods/{name}/status", "PATCH",
                                 {"status": status})

    def _has_taken_its_time(self, metadata):
        now = time.monotonic()
        seconds = float(metadata.get("annotations", {}).get("test/seconds", 0))
        return now - self._first_seen.setdefault(metadata["uid"], now) >= seconds

    def _has_stood_completed(self, namespace, name):
        code, job = self.request(f"/apis/batch/v1/namespaces/{namespace}/jobs/{name}")
        if code != 200 or not job["status"].get("succeeded"):
            return False
        now = time.monotonic()
        return now - self._seen_completed.setdefault(job["metadata"]["uid"], now) >= 1

    def _status_for(self, namespace, pod):
        spec, needed = pod["spec"], pod["metadata"].get("annotations", {}).get("test/needs-job")
        if needed and not self._has_stood_completed(namespace, needed):
            return None
        for container in spec.get("initContainers", []):
            match container.get("args"):
                case ["job", name] if not self._has_stood_completed(namespace, name):
                    return None
        image = spec["containers"][0]["image"]
        if image.startswith("example.com/hang"):
            return None
        if image.startswith("example.com/missing"):
            waiting = {"reason": "ImagePullBackOff", "message": f"cannot pull {image}"}
            return {"containerStatuses": [{"name": spec["containers"][0]["name"],
                                           "state": {"waiting": waiting}}]}
        if spec["restartPolicy"] == "Always":
            return {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        hosts = [variable["value"] for variable in spec["containers"][0].get("env", [])
                 if variable["name"] == "DB_HOST"]
        fails = image.startswith("example.com/fail") or not all(
            self.serves(namespace, host) for host in hosts)
        return {"phase": "Failed" if fails else "Succeeded"}
