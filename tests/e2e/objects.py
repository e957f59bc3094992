"""Small Kubernetes objects for tests to combine."""

PRE = "pre-install,pre-upgrade"
POST = "post-install,post-upgrade"
CLEANED = "before-hook-creation,hook-succeeded"
RBAC = "rbac.authorization.k8s.io"


def make(api, kind, name, hook=None, weight=None, policy=None, ns=None, notes=None, **body):
    marks = {"helm.sh/hook": hook, "helm.sh/hook-weight": weight,
             "helm.sh/hook-delete-policy": policy, **(notes or {})}
    metadata = {"generateName" if name.endswith("-") else "name": name}
    if ns:
        metadata["namespace"] = ns
    if marks := {key: str(value) for key, value in marks.items() if value is not None}:
        metadata["annotations"] = marks
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **body}


def pod_spec(account=None, args=None, init=None, secret=None, config=None, claim=None,
             image="example.com/app:1", env=None):
    spec = {"containers": [{"name": "main", "image": image, **({"args": args} if args else {})}]}
    if env:
        spec["containers"][0]["env"] = [{"name": k, "value": v} for k, v in env.items()]
    if account:
        spec["serviceAccountName"] = account
    if init:
        spec["initContainers"] = [{"name": "wait", "image": image, "args": init}]
    sources = [{"secret": {"secretName": secret}}] if secret else []
    sources += [{"configMap": {"name": config}}] if config else []
    sources += [{"persistentVolumeClaim": {"claimName": claim}}] if claim else []
    if sources:
        spec["volumes"] = [{"name": f"v{i}", **source} for i, source in enumerate(sources)]
    return spec


def take_pod_spec(options):
    keys = ("account", "args", "init", "secret", "config", "claim", "image", "env")
    return pod_spec(**{key: options.pop(key) for key in keys if key in options})


def job(name, hook=None, ttl=None, **options):
    template = {"spec": {**take_pod_spec(options), "restartPolicy": "Never"}}
    spec = {"backoffLimit": 0, "template": template}
    if ttl is not None:
        spec["ttlSecondsAfterFinished"] = ttl
    return make("batch/v1", "Job", name, hook, spec=spec, **options)


def deployment(name="web", hook=None, **options):
    template = {"metadata": {"labels": {"app": name}}, "spec": take_pod_spec(options)}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return make("apps/v1", "Deployment", name, hook, spec=spec, **options)


def service(name, port=80, **options):
    return make("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": port}]},
                **options)


def webhook(backend, resource, group="example.com", **fields):
    return make("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", backend,
                webhooks=[{"name": "check.example.com",
                           "clientConfig": {"service": {"name": backend, "namespace": "default"}},
                           "rules": [{"apiGroups": [group], "operations": ["CREATE"],
                                      "resources": [resource]}], **fields}])


def account(name, hook=None, **options):
    return make("v1", "ServiceAccount", name, hook, **options)


def config_map(name, hook=None, value="a", **options):
    return make("v1", "ConfigMap", name, hook, data={"key": value}, **options)


def secret(name, hook=None, value="hunter2-one", **options):
    return make("v1", "Secret", name, hook, stringData={"password": value}, **options)


def claim(name, hook=None, **options):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return make("v1", "PersistentVolumeClaim", name, hook, spec=spec, **options)


def volume(name, hook=None, **options):
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"},
            "hostPath": {"path": "/data"}}
    return make("v1", "PersistentVolume", name, hook, spec=spec, **options)


def token(name, owner, hook=None, **options):
    return make("v1", "Secret", name, hook, notes={"kubernetes.io/service-account.name": owner},
                type="kubernetes.io/service-account-token", **options)


def cluster_role(name, hook=None, **options):
    return make(f"{RBAC}/v1", "ClusterRole", name, hook, rules=[], **options)


def role(name, hook=None, rules=(), **options):
    return make(f"{RBAC}/v1", "Role", name, hook, rules=list(rules), **options)


def binding(name, subject, hook=None, **options):
    return make(f"{RBAC}/v1", "RoleBinding", name, hook,
                roleRef={"apiGroup": RBAC, "kind": "Role", "name": name},
                subjects=[{"kind": "ServiceAccount", "name": subject}], **options)


def namespace(name, hook=None, **options):
    return make("v1", "Namespace", name, hook, **options)


def crd(kind, hook=None, scope="Namespaced", versions=("v1",), **options):
    plural = kind.lower() + "s"
    served = [{"name": name, "served": name in versions, "storage": name == "v1",
               "schema": {"openAPIV3Schema": {"type": "object"}}}
              for name in sorted({"v1", *versions})]
    spec = {"group": "example.com", "scope": scope, "versions": served,
            "names": {"kind": kind, "plural": plural}}
    return make("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.example.com",
                hook, spec=spec, **options)
