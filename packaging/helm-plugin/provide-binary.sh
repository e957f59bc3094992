#!/bin/sh
# Puts bin/hookfilter in the plugin's directory: a copy of the one on PATH if that is this
# version, or else a build.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd -P)
version=$(sed -n 's/^version: //p' "$root/plugin.yaml")

if installed=$(command -v hookfilter) && [ "$("$installed" --version)" = "hookfilter $version" ]; then
  mkdir -p "$root/bin"
  cmp -s "$installed" "$root/bin/hookfilter" || cp -f "$installed" "$root/bin/hookfilter"
else
  "$root/install.sh" --prefix "$root"
fi
