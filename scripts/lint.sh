#!/usr/bin/env bash
# Runs the formatter and the linters. .ci/run installs them.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cd "$root"
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

echo "== clang-format, flake8, shellcheck and the direction of includes"
find src tests -name '*.[ch]pp' -print0 | xargs -0 "clang-format-$clang" --dry-run --Werror
/usr/bin/python3 -B -m flake8 tests bench
shellcheck --external-sources .ci/run install.sh {bench,scripts,tests,packaging/*}/*.sh \
  packaging/cso/helm packaging/kubectl/*
scripts/check-includes.sh

echo "== clang-tidy"
# Each folder is checked as the one file that this preset makes of it.
CXX=clang++-$clang configure "$root" build/fuzz --preset fuzz
/usr/bin/python3 -c 'import json, sys; print(*(unit["file"] for unit in json.load(sys.stdin)), sep="\n")' \
  <build/fuzz/compile_commands.json |
  xargs -d '\n' -P "$(nproc)" -n 1 "clang-tidy-$clang" --config-file=.clang-tidy -p build/fuzz --quiet 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
