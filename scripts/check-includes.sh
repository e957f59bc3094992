#!/usr/bin/env bash
# Fails if a folder of src/ includes one that comes after it, if any but manifest/ includes libyaml,
# or if the code relies on what a library does not promise.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../src"

folders=(base kinds manifest model infer plan generated rules output targets cluster run cli)
status=0
for index in "${!folders[@]}"; do
  for later in "${folders[@]:index+1}"; do
    grep -rn "#include \"$later/" "${folders[index]}" && status=1
  done
done
grep -rn --exclude-dir=manifest '#include <yaml.h>' . && status=1
# From fmt 11 on, only this header has fmt::join.
grep -rl 'fmt::join' . | xargs -r grep -L '#include <fmt/ranges.h>' | grep . && status=1
# Of libyaml's parser, only the fields that describe an error are for its callers.
grep -rnP 'parser_(\.|->)(?!get\(|error|problem|context)' manifest && status=1
exit $status
