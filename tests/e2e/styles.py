"""The ways in which one list of objects can be typed and saved."""

import json
import re
import textwrap

import yaml


def as_yaml(**options):
    return lambda objects: yaml.safe_dump_all(objects, explicit_start=True, **options)


def indented(objects):
    return "".join("--- # next\n" + textwrap.indent(yaml.safe_dump(item), "   ") + "...\n"
                   for item in objects)


def commented(objects):
    text = as_yaml(sort_keys=False)(objects)
    return re.sub(r"(?m)^( *)(annotations|metadata):$", r"\1\2: # é\n\n# note", text)


def anchored(objects):
    """Every object's annotations are an alias, or arrive through a merge key."""
    parts = []
    for index, item in enumerate(objects):
        marks = item["metadata"].get("annotations")
        metadata = {**item["metadata"], **({"annotations": "ALIAS"} if marks else {})}
        text = yaml.safe_dump({**item, "metadata": metadata})
        alias = "*m" if index % 2 else "{<<: *m}"
        # A later key wins, so the anchor leaves no trace in the values.
        parts.append(f"---\nkind: &m {json.dumps(marks)}\n{text.replace('ALIAS', alias)}")
    return "".join(parts)


STYLES = {
    "block": as_yaml(sort_keys=False),
    "sorted-wide": as_yaml(indent=4, allow_unicode=True),
    "flow": as_yaml(default_flow_style=True, width=30),
    "quoted": as_yaml(default_style='"'),
    "literal": as_yaml(default_style="|"),
    "indented": indented,
    "commented": commented,
    "anchored": anchored,
    "list": lambda objects: yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": objects}),
    "json-lines": lambda objects: "".join(json.dumps(item) + "\n" for item in objects),
    "json-tabs": lambda objects: "".join(
        json.dumps(item, indent="\t", ensure_ascii=False).replace("/", "\\/") for item in objects),
}

ENCODINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "powershell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
