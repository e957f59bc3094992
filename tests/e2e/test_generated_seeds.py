"""Generated values against the render that is known to be right.

Each random call of these charts is a lookup in a table. So after any change of the values, the
right output is the render with the previous table. Helm renders a batch of charts at once, for each
table ahead of time, and a script then hands hookfilter those renders one by one.
"""

import json
import os
import random
import string

import pytest

from support import hookfilter, load, run, tool

CHARTS = int(os.environ.get("HOOKFILTER_GENERATED_CHARTS", 150))
BATCH, RENDERS = 50, 16
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = [ALPHANUMERIC, ALPHANUMERIC + "+/", "0123456789abcdef",
             "".join(map(chr, range(32, 127)))]
ENCODINGS = ["", "| urlquery", "| b64enc", "| sha256sum", "| toJson", "| quote", "| sha1sum",
             """| replace "'" "''" """, "| b64enc | urlquery", "| sha256sum | trunc 12",
             "| toJson | toJson", "| urlquery | b64enc"]
FORMS = ['printf "postgres://app:%s@%s/app" (X) $v.host', 'printf "%s" (X)',
         'dict "host" $v.host "password" (X) | toJson', 'printf "host=%s key=%s;" $v.host (X)',
         'printf "Basic %s" (printf "%s:%s" $v.host (X) | b64enc)',
         'printf "[db]\\nhost = %s\\npassword = %s\\n" $v.host (X)']
LISTS = ['{{ range $v.users }}- name: {{ . }}\n      password: {{ get $v.t . }}\n    {{ end }}',
         '{{ range $v.users }}{{ . }}:{{ get $v.t . }}\n    {{ end }}']
USERS = ["reader", "writer", "guest", "admin"]
SERVER = """#!/bin/sh
for n in $(seq %d); do mkdir "$0.$n" 2>/dev/null && exec cat "$RENDERS.$n"; done; exit 1
""" % RENDERS


class Chart:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.name = f"c{seed}"
        self.shapes = {key: (rng.choice(ALPHABETS), rng.choice([12, 20, 32]))
                       for key in ("p0", "p1", "inner")}
        self.shapes.update({user: (ALPHANUMERIC, 20) for user in USERS})
        self.before = {"host": "db-one", "users": USERS[:2]}
        self.after = {"host": rng.choice(["db-one", "other.example"]),
                      "users": rng.choice([USERS[:2], USERS[:3], USERS[1:3], USERS[1::-1]])}
        self.rotates = rng.random() < 0.3
        self.fresh = {*set(self.after["users"]) - set(USERS[:2]), *["p0"] * self.rotates}
        self.tables = [{key: "".join(rng.choices(letters, k=size))
                        for key, (letters, size) in self.shapes.items()}
                       for _ in range(RENDERS + 1)]

    def template(self):
        def value(source, encodings):
            made = self.rng.choice(FORMS).replace(
                "(X)", f"($v.t.{source} {self.rng.choice(encodings)})")
            return f"{{{{ {made} | toJson }}}}"
        copies = "".join(f"  copy{n}: {value(self.rng.choice(['p0', 'p1']), ENCODINGS)}\n"
                         for n in range(self.rng.randint(1, 4)))
        return (f"{{{{ $v := .Values.{self.name} }}}}\napiVersion: v1\nkind: Secret\n"
                "metadata: {name: a}\ndata:\n  p0: {{ $v.t.p0 | b64enc | quote }}\nstringData:\n"
                f"  p1: {{{{ $v.t.p1 | toJson }}}}\n{copies}"
                f"  inner: {value('inner', ['', '| urlquery'])}\n"
                f"  users: |\n    {self.rng.choice(LISTS)}\n")

    def expected_table(self, render):
        return {**self.tables[0], **{key: self.tables[render][key] for key in self.fresh}}


def render_all(folder, charts, values_of):
    (folder / "v.json").write_text(json.dumps({one.name: values_of(one) for one in charts}))
    text = run(tool("helm4"), "template", "app", folder, "-f", folder / "v.json").out
    return {document.split(".yaml")[0]: document.split("\n", 1)[1]
            for document in text.split("---\n# Source: seeds/templates/")[1:]}


def outcome(folder, renders, *flags):
    """Runs on the output of the first table. Returns the exit code, and the objects."""
    folder.mkdir()
    for number, text in enumerate(renders[1:], 1):
        (folder / f"render.{number}").write_text(text)
    (folder / "helm").write_text(SERVER)
    (folder / "helm").chmod(0o755)
    out = folder / "out.yaml"
    hookfilter("-o", out, "--no-waves", stdin=renders[0])
    before = out.read_bytes()
    result = hookfilter("--chart=any", "-o", out, "--no-waves", *flags, code=None,
                        env={"HELM_BIN": folder / "helm", "RENDERS": folder / "render"})
    assert result.code == 0 or (result.code == 1 and "--rotate" in result.err), result.err
    assert result.code == 0 or out.read_bytes() == before
    return result, out.read_bytes() == before, load(out.read_text())


@pytest.mark.parametrize("first", range(0, CHARTS, BATCH))
def test_every_output_is_the_render_with_the_previous_table(tmp_path, first):
    charts = [Chart(seed) for seed in range(first, first + BATCH)]
    (tmp_path / "seeds/templates").mkdir(parents=True)
    folder = tmp_path / "seeds"
    (folder / "Chart.yaml").write_text("{apiVersion: v2, name: seeds, version: 1.0.0}")
    for chart in charts:
        (folder / f"templates/{chart.name}.yaml").write_text(chart.template())

    def renders(values, table):
        return render_all(folder, charts, lambda one: {**getattr(one, values), "t": table(one)})
    same, changed = ([renders(values, lambda one: one.tables[n]) for n in range(RENDERS + 1)]
                     for values in ("before", "after"))
    # Either of the two renders that run side by side may be the first.
    right = [renders("after", lambda one: one.expected_table(n)) for n in (1, 2)]
    stops = 0
    for chart in charts:
        name = chart.name
        result, is_unchanged, _ = outcome(tmp_path / name, [one[name] for one in same])
        assert result.code == 0 and is_unchanged, (name, result.err)
        result, _, objects = outcome(tmp_path / f"{name}-changed",
                                     [same[0][name], *(one[name] for one in changed[1:])],
                                     *["--rotate=Secret/a/p0"] * chart.rotates)
        assert result.code == 1 or objects in [load(one[name]) for one in right], name
        stops += result.code
    print(f"{stops} of {BATCH} changed charts stopped")
    assert stops < BATCH / 2
