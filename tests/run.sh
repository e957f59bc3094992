#!/usr/bin/env bash
# Installs what the tests need, builds them and runs them. Arguments go to pytest, and limit the run
# to it: tests/run.sh -k flux
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cd "$root"
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

ensure_build_packages
ensure_packages doctest-dev libyaml-cpp-dev python3-pytest python3-pytest-xdist python3-yaml git \
  openssl strace file man-db zsh fish "clang-$clang" "libclang-rt-$clang-dev"
ensure_cluster_tools
ensure_consumer_tools

werror=OFF
[[ ${CI:-} != true ]] || werror=ON
export PYTHONDONTWRITEBYTECODE=1 HOOKFILTER_CLANG=clang++-$clang
pytest() { /usr/bin/python3 -m pytest "$@"; }

echo "== Building the release"
configure "$root" build/release --preset release -DHOOKFILTER_WERROR=$werror
compile build/release
if (($# > 0)); then
  pytest "$@"
  exit
fi

echo "== Building with ASan and UBSan"
CXX=$HOOKFILTER_CLANG configure "$root" build/sanitize --preset sanitize -DHOOKFILTER_WERROR=$werror
compile build/sanitize

echo "== Unit tests and golden plans, under the sanitizers"
ctest --preset sanitize

echo "== End-to-end tests, under the sanitizers"
# A sanitizer's own exit code must not pass for one of ours. This build is slow to start, so it gets
# fewer generated charts than the release, and only those cluster tests that take each command
# through its life.
HOOKFILTER_SEEDS=2 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
  HOOKFILTER_BINARY=$root/build/sanitize/hookfilter pytest -m 'not cluster or life' \
  -k 'not every_object_ignores and not every_fix and not nearly_does' \
  tests/e2e/test_{filter,input,rules,reports,targets,split,properties,order,plan,data,needs}.py \
  tests/e2e/test_{jobs,hints,handover,argocd,names,layouts,lint,last_output}.py \
  tests/e2e/test_{release,generated,generated_cases,chart}.py

echo "== End-to-end tests, on the release"
pytest
