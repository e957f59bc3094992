#!/bin/sh
# Helm 4's post-renderer. It cannot tell an install from a template, and flattening an install
# would lose the uninstall hooks, so the target is helm unless a later flag says otherwise.
set -eu

here=$(cd "$(dirname "$0")" && pwd -P)
case $here in
  */share/hookfilter/*) root=$here/../../.. ;;
  *) root=$here/../.. ;;
esac

# The binary that came with this plugin, then the other Helm plugin's, then any on PATH.
find_binary() {
  for binary in "$root/bin/hookfilter" "$(dirname "${HELM_PLUGIN_DIR:-$here}")"/*/bin/hookfilter; do
    [ ! -x "$binary" ] || return 0
  done
  binary=$(command -v hookfilter)
}

if [ "${1:-}" = --provide-binary ]; then
  find_binary || exec "$root/packaging/helm-plugin/provide-binary.sh"
elif find_binary; then
  exec "$binary" --target=helm --allow-empty "$@"
else
  echo "hookfilter-render: install hookfilter on PATH first" >&2
  exit 2
fi
