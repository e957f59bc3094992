"""The inputs of fixtures/plan, whose first lines give the right result."""

import random

import pytest

from generated import SEEDS
from oracle import argo_moment, is_taken, original_label
from support import FIXTURES, findings, hookfilter, label, messages, planned_waves
from wired import wired_chart

ARGOCD = ["-t", "argocd"]
# The flags, and pairs of an object and one that must come no earlier, or later for `<`.
ORDERS = {
    "certificate-without-issuer": ([], "AWSPCAIssuer/ca <= Certificate/client < Job/migrate"),
    "database-without-bootstrap-secret": ([], "Secret/grants <= Cluster/pg < Job/migrate"),
    "external-secret-without-generator": ([], "Password/pw <= ExternalSecret/db < Job/migrate"),
    "job-before-its-account": ([], "ServiceAccount/sa <= Job/seed"),
    "kafka-user-without-kafka": ([], "Kafka/bus <= KafkaUser/app < Job/topics"),
    "kafka-without-node-pool": ([], "KafkaNodePool/brokers <= Kafka/bus < Job/topics"),
    "needs-leaves-job-behind": (["--needs=Deployment/web=Deployment/api"],
                                "Job/schema <= Deployment/api < Deployment/web"),
    "operator-calls-later-service": ([], "Deployment/vault <= Deployment/op < Job/migrate"),
    "task-before-its-account": (["--needs=Deployment/web=Job/seed", "--move=Job/seed=post"],
                                "ServiceAccount/sa <= Job/seed < Deployment/web"),
    "two-repairs-cross": ([], "Deployment/op < Widget/w <= Job/seed <= Deployment/web"),
    "two-repairs-split-a-wait": ([], "Job/schema <= Deployment/api < Job/load"),
    "upgrade-keeps-helms-order": ([], "ConfigMap/settings <= Secret/db < Job/migrate"),
}


def text_of(case):
    return (FIXTURES / "plan" / f"{case}.yaml").read_text()


@pytest.mark.parametrize("case", ORDERS)
def test_what_a_moved_object_needs_goes_with_it(case):
    flags, order = ORDERS[case]
    output = hookfilter(*ARGOCD, *flags, stdin=text_of(case)).objects
    moments = {original_label(item): argo_moment(item) for item in output}
    words = order.split()
    for first, sign, then in zip(words[::2], words[1::2], words[2::2]):
        assert moments[first] < moments[then] or (sign == "<=" and moments[first] == moments[then])


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp", "helm"])
@pytest.mark.parametrize("case, flags", [
    ("circular-wait", []), ("needs-closes-a-circle", ["--needs=Job/schema=Deployment/web"])])
def test_a_circle_is_named_and_not_called_repaired(case, flags, target):
    said = messages(hookfilter("-v", "-t", target, *flags, stdin=text_of(case)).err)
    (message,) = [one for one in said if one.rule in ("wait-deadlock", "late-task")
                  and one.status != "note"]
    assert message.status == "warning" and "Deployment/web waits for Job/" in message.text


@pytest.mark.parametrize("case, flags", [
    ("second-pass-moves-again", ["--needs=ConfigMap/peers=Deployment/web"]),
    ("second-pass-with-needs", ["-e", "sync", "--needs=Deployment/web=Job/seed"])])
def test_a_second_pass_with_the_same_overrides_changes_nothing(case, flags):
    first = hookfilter(*flags, stdin=text_of(case)).out
    assert hookfilter(*flags, stdin=first).out == first


def test_an_upgrade_updates_nothing_before_its_migration():
    result = hookfilter("-e", "upgrade", stdin=text_of("upgrade-keeps-helms-order"))
    assert result.labels[0].startswith("Job/migrate") and "late-dependency" not in result.err


def test_a_task_for_upgrades_is_warned_of_only_where_the_install_runs_it():
    chart = text_of("upgrade-task-at-first-sync")
    assert ("sync-phase", "Job/migrate", False) in findings(chart, *ARGOCD)
    assert all(repaired for _, _, repaired in findings(chart, "-e", "upgrade"))


def test_an_account_that_the_user_moves_behind_its_job_is_waited_for_or_warned_of():
    assert ("late-dependency", "Job/seed", False) in findings(
        text_of("job-before-its-account"), "--move=ServiceAccount/sa=post")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_documents_changes_no_wave_and_no_finding(seed):
    rng = random.Random(seed)
    chart, _ = wired_chart(rng)
    shuffled = rng.sample(chart, len(chart))
    for flags in (ARGOCD, ["-t", "kapp"], ["-t", "helm"], ["-e", "upgrade"], ["-t", "apply"]):
        flags = [*flags, "-n", "demo"]
        assert planned_waves(shuffled, *flags) == planned_waves(chart, *flags)
        assert findings(shuffled, *flags) == findings(chart, *flags)


@pytest.mark.parametrize("target", ["plain", "argocd", "kapp", "helm"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_second_pass_changes_nothing_with_any_overrides(seed, target):
    rng = random.Random(seed)
    chart, _ = wired_chart(rng)
    first, then, moved = rng.sample([label(item) for item in chart if is_taken(item, "install")
                                     and is_taken(item, "upgrade")] + ["Job/none"] * 2, 3)
    flags = ["-t", target, "-n", "demo", "-e", rng.choice(["install", "upgrade", "sync"])]
    if "Job/none" not in (first, then):
        flags.append(f"--needs={then}={first}")
    if rng.random() < 0.5:
        flags.append(f"--move={moved}={rng.choice(['pre', 'main', 'post'])}")
    result = hookfilter(*flags, stdin=chart, code=None)
    if result.code != 0:
        assert (result.code, result.out) == (1, "") and "[unsafe-move]" in result.err
    else:
        assert hookfilter(*flags, stdin=result.raw).out == result.out
