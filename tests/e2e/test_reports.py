"""plan, and what all reports share."""

import re

from objects import PRE, account, config_map, crd, deployment, job
from support import FIXTURES, hookfilter

MIGRATION = FIXTURES / "migration.yaml"


def test_a_plan_in_json():
    plan = hookfilter("plan", "--format=json", MIGRATION).json
    assert plan["event"] == "install"
    assert [(w["wave"], w["phase"]) for w in plan["waves"]] == [(-2, "pre"), (-1, "pre"),
                                                                (0, "main")]
    assert plan["waves"][1]["objects"] == [{"apiVersion": "batch/v1", "kind": "Job", "wait": True,
                                            "namespace": "", "name": "shop-certs", "role": "task"}]
    assert [(o["name"], o["reason"]) for o in plan["omitted"]] == [
        ("shop-backup", "pre-delete hook")]
    assert {f["rule"] for f in plan["findings"]} == {"wait-deadlock", "delete-hook"}


def test_a_plan_of_a_delete_is_in_uninstall_order_and_of_a_test_has_only_tests():
    chart = [account("a"), deployment(), crd("Ant"), job("before", "pre-delete"),
             job("after", "post-delete"), job("probe", "test")]

    def names(event):
        waves = hookfilter("plan", "-e", event, "--format=json", stdin=chart).json["waves"]
        return [item["name"] for wave in waves for item in wave["objects"]]
    assert names("delete") == ["before", "web", "a", "after"]
    assert names("test") == ["probe"]


def test_large_groups_fold_unless_verbose():
    chart = [config_map(f"c{i}") for i in range(31)]
    for form in ("text", "mermaid"):
        assert "31 ordinary objects" in hookfilter("plan", "--format", form, stdin=chart).out
        assert "ConfigMap/c30" in hookfilter("plan", "-v", "--format", form, stdin=chart).out


def test_names_stay_text_in_every_format():
    name = 'a"]\n<b>`#x;\x1b --> [y](z)'
    chart = [job(name, PRE), job(name + "2", "test")]
    plan = hookfilter("plan", "--format=json", stdin=chart).json
    assert plan["waves"][0]["objects"][0]["name"] == name
    assert "\x1b" not in hookfilter("plan", stdin=chart).out
    said = hookfilter("lint", stdin=[job(name, PRE, ttl=0)], code=1).out
    assert "[y](z)" in said and "\x1b" not in said
    labels = re.findall(r'\["(.*)"\]', hookfilter("plan", "--format=mermaid", stdin=chart).out)
    assert len(labels) == 2
    for text in labels:
        assert not set(re.sub(r"^<b>[^<]*</b>|<br/>|#\d+;", "", text)) & set('"<>[]`#;\x1b')
