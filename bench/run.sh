#!/usr/bin/env bash
# Measures each figure of docs/performance.md beside its peer, in one run.
# Usage: HOOKFILTER_CORPUS=DIR bench/run.sh [filter|scale|memory|limits|generated|apply]...
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/tools.sh
source "$root/scripts/tools.sh"

HOOKFILTER_CORPUS=${HOOKFILTER_CORPUS:-$root/../shared/corpus}
if [[ ! -f $HOOKFILTER_CORPUS/kube-prometheus-stack-crds.yaml ]]; then
  echo "Set HOOKFILTER_CORPUS to the directory of rendered charts; see docs/performance.md." >&2
  exit 2
fi

ensure_build_packages
ensure_packages python3-pytest python3-yaml openssl time
ensure_cluster_tools
if [[ -z ${HOOKFILTER_BINARY:-} ]]; then
  configure "$root" "$root/build/release" -DCMAKE_BUILD_TYPE=Release
  compile "$root/build/release"
fi

export HOOKFILTER_CORPUS PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$root/tests/e2e
exec /usr/bin/python3 "$root/bench/measure.py" "$@"
