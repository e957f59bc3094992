"""The manual says what the program does."""

import os
import re
import shutil

import pytest

from support import CHARTS, FIXTURES, ROOT, files_in, hookfilter, label, load, recipe, run

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
COMMANDS = ["plan", "lint", "split", "apply", "diff", "delete", "test", "list", "template"]


@pytest.mark.parametrize("page, marker", [
    ("docs/lint.md", "lint"), ("docs/split.md", "bundles"), ("docs/planning.md", "reasons")])
def test_an_example_prints_what_is_shown(page, marker, tmp_path, use_tools):
    use_tools()
    (tmp_path / "fixtures").symlink_to(FIXTURES)
    command, shown = recipe(page, marker).removeprefix("$ ").split("\n", 1)
    assert run("bash", "-c", command + " 2>&1", cwd=tmp_path, code=None).out == shown


def test_each_command_of_the_guide_prints_what_is_shown(cluster, tmp_path, use_tools):
    def steady(text):
        return re.sub(r"(?<=127.0.0.1:)\d+|(?<=finished in )\S+", "", text)

    use_tools("helm4", "kubectl")
    shutil.copytree(ROOT / "examples/shop", tmp_path / "shop")
    guide = (ROOT / "docs/guide.md").read_text()
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ |```).*\n)*)", guide)
    assert len(steps) > 15
    for command, shown in steps:
        result = run("bash", "-c", f"exec 2>&1; {command}", cwd=tmp_path,
                     code=int("--strict" in command or " diff " in command))
        assert steady(result.out) == steady(shown), command
    assert cluster.has_run("shop", "wipe") and cluster.contents("shop") == set()


def test_the_readme_shows_a_real_result():
    rows = recipe("README.md", "before-and-after").splitlines()[1:]
    render = (FIXTURES / "uninstall-job.yaml").read_text()
    assert [row.split()[0] for row in rows] == [label(item) for item in load(render)]
    assert [row[44:] for row in rows if row[44:]] == hookfilter(stdin=render).labels


@pytest.mark.parametrize("page, marker, source", [
    ("generated", "auto", "generated"), ("generated", "split", "generated"),
    ("recipes/other-tools", "chart", "generated"),
    ("recipes/other-tools", "bundles", "waits-for-migration"),
    ("lint", "sarif", "waits-for-migration")])
def test_a_recipe_writes_the_same_files_each_time(page, marker, source, tmp_path, use_tools):
    use_tools("helm3")
    (tmp_path / "chart").symlink_to(CHARTS / source)
    written = []
    for _ in range(2):
        run("bash", "-e", "-c", recipe(f"docs/{page}.md", marker), cwd=tmp_path)
        written.append(files_in(tmp_path))
    assert written[0] and written[0] == written[1]


def test_the_gate_passes_a_deadlock_that_the_filter_repairs(tmp_path, use_tools):
    use_tools("helm3")
    (tmp_path / "chart").symlink_to(CHARTS / "waits-for-migration")
    assert "wait-deadlock" in run("bash", "-c", recipe("docs/lint.md", "gate"), cwd=tmp_path).out


def test_the_page_of_rules_is_the_table():
    assert (ROOT / "docs/rules.md").read_text() == hookfilter("rules").out


def test_the_reference_and_the_man_page_have_every_option(tmp_path):
    (tmp_path / "page.1").write_text(hookfilter("__man").out)
    man = run("man", "--warnings", "-l", tmp_path / "page.1", env={"LC_ALL": "C"})
    assert man.err == ""
    helps = "".join(hookfilter(command, "--help").out for command in COMMANDS)
    flags = set(re.findall(r"(?m)^  (?:-\w,|   ) (--[a-z-]+)", helps)) - {"--help", "--version"}
    assert len(flags) > 30
    for text in ((ROOT / "docs/reference.md").read_text(), man.out):
        assert not flags - set(re.findall("--[a-z-]+", text))


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / (target or page.name)).read_text()
            headings = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                        for heading in re.findall(r"(?m)^#+ (.*)", text)}
            assert not anchor or anchor in headings, (page, target, anchor)


def test_the_plugins_have_the_programs_version():
    for path in ("plugin.yaml", "packaging/helm-post-renderer/plugin.yaml"):
        (plugin,) = load((ROOT / path).read_text())
        assert hookfilter("--version").out == f"hookfilter {plugin['version']}\n"


@pytest.mark.parametrize("shell, script", [
    ("bash", "source <(hookfilter completion bash); COMP_WORDS=(hookfilter plan --target = ar);"
             "COMP_CWORD=4; _hookfilter; echo ${COMPREPLY[@]}"),
    ("zsh", "compdef() { :; }; compadd() { echo ${@:2}; }; source <(hookfilter completion zsh);"
            "words=(hookfilter plan -t ar); CURRENT=4; _hookfilter"),
    ("fish", "hookfilter completion fish | source; complete -C 'hookfilter plan -t ar'")])
def test_completion_in_each_shell(shell, script, use_tools, tmp_path):
    use_tools()
    assert run(shell, "-c", script, cwd=tmp_path).out == "argocd\n"


def test_completion_knows_the_commands_and_their_flags():
    assert hookfilter("__complete", "sp").out == "split\n:0\n"
    assert hookfilter("__complete", "-q", "apply", "--wa").out == "--wait\n--wait-before-post\n:4\n"
    assert hookfilter("__complete", "lint", "--format=s").out == "--format=sarif\n:4\n"
    assert hookfilter("__complete", "-o", os.devnull).out == ":0\n"
