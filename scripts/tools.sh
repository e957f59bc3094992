# shellcheck shell=bash
# Gets the real tools that the tests and the benchmark run against. Sourced.

export HOOKFILTER_TOOLS=${HOOKFILTER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/hookfilter/tools}

# ensure_prefix NAME PACKAGE...: makes that prefix from conda-forge, unless it has those packages.
ensure_prefix() {
  local prefix=$HOOKFILTER_TOOLS/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is missing, so whatever needs these is SKIPPED: $*" >&2
    return 0
  fi
  echo "Getting $*" >&2
  micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}

ensure_cluster_tools() {
  ensure_prefix kube kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 \
    kustomize=5.8.1 go-yq=4.53.2 kubernetes-helm=4.2.0
  ensure_prefix helm3 kubernetes-helm=3.19.0
}

ensure_consumer_tools() {
  ensure_prefix consumers opentofu=1.11.5 terraform-provider-helm=3.1.2 flux=2.8.8 helmfile=1.5.2
  ensure_prefix sops go-sops=3.13.1 age=1.3.1
  ensure_prefix tilt tilt=0.36.3
}
