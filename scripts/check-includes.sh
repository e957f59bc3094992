#!/usr/bin/env bash
# Fails if a folder of src/ includes one that comes after it, or any but manifest/ includes libyaml.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../src"

folders=(base manifest hook plan rules target report layout run cli)
status=0
for index in "${!folders[@]}"; do
  for later in "${folders[@]:index+1}"; do
    grep -rn "#include \"$later/" "${folders[index]}" && status=1
  done
done
grep -rn --exclude-dir=manifest '#include <yaml.h>' . && status=1
exit $status
