#!/usr/bin/env bash
# Builds hookfilter and installs it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

usage() {
  cat <<'EOF'
Usage: ./install.sh [--deps] [--prefix DIR]
       ./install.sh --uninstall [--prefix DIR]

  --deps        Install the system packages that are missing (Debian and its relatives)
  --prefix DIR  Where to install (default: ~/.local)
  --uninstall   Remove what was installed there
EOF
}

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

prefix=$HOME/.local
deps=false
uninstall=false
while (($# > 0)); do
  case $1 in
    --deps) deps=true ;;
    --uninstall) uninstall=true ;;
    --prefix=*) prefix=${1#*=} ;;
    --prefix) prefix=${2:-} && shift $(($# > 1)) ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && fail "unknown option $1" 2 ;;
  esac
  shift
done
[[ -n $prefix ]] || fail "--prefix needs a directory" 2
prefix=$(realpath --canonicalize-missing --no-symlinks -- "${prefix/#\~/$HOME}")
list=share/hookfilter/installed-files

if $uninstall; then
  [[ -f $prefix/$list ]] || fail "nothing is installed in $prefix"
  cd "$prefix"
  mapfile -t files <"$list"
  for file in "${files[@]}" "$list"; do
    rm -f -- "$file"
    [[ $file != share/* ]] || rmdir --parents --ignore-fail-on-non-empty -- "${file%/*}" 2>/dev/null || true
  done
  echo "Removed hookfilter from $prefix."
  exit
fi

if $deps; then
  ensure_build_packages
fi
mapfile -t missing < <(missing_build_packages)
((${#missing[@]} == 0)) || fail "missing: ${missing[*]}. Install them, or run ./install.sh --deps."

build=${HOOKFILTER_BUILD_DIR:-$root/build/release}
if ! mkdir -p "$build" 2>/dev/null || [[ ! -w $build ]]; then
  build=$(mktemp -d)
  trap 'rm -rf "$build"' EXIT
fi
echo "Building hookfilter. The first time, that takes a few minutes."
configure "$root" "$build" -DCMAKE_BUILD_TYPE=Release
compile "$build" hookfilter
cmake --install "$build" --prefix "$prefix" >/dev/null
while IFS= read -r file || [[ -n $file ]]; do
  echo "${file#"${prefix%/}"/}"
done <"$build/install_manifest.txt" >"$prefix/$list"

echo "Installed in $prefix. Filtering fixtures/uninstall-job.yaml:"
{ "$prefix/bin/hookfilter" "$root/fixtures/uninstall-job.yaml" >/dev/null; } 2>&1
[[ :$PATH: == *":$prefix/bin:"* ]] || echo "Add $prefix/bin to your PATH."
