#!/usr/bin/env bash
# Prints the krew manifest for a tarball that CPack built.
set -euo pipefail

if (($# != 2)) || [[ ! ${1##*/} =~ ^(hookfilter-([0-9.]+)-([a-z]+)-([a-z0-9_]+))\.tar\.gz$ ]]; then
  echo "Usage: $0 hookfilter-VERSION-OS-ARCH.tar.gz URL-OF-THAT-FILE" >&2
  exit 2
fi
folder=${BASH_REMATCH[1]}
version=${BASH_REMATCH[2]}
os=${BASH_REMATCH[3]}
case ${BASH_REMATCH[4]} in
  x86_64) arch=amd64 ;;
  aarch64) arch=arm64 ;;
  *) arch=${BASH_REMATCH[4]} ;;
esac
checksum=$(sha256sum <"$1")

cat <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: hookfilter
spec:
  version: v$version
  shortDescription: Run a chart's Helm hooks without Helm
  description: |
    Orders rendered manifests, and runs their Helm hooks at the right moment of
    an install, an upgrade, a delete or a test.
  platforms:
    - selector:
        matchLabels:
          os: $os
          arch: $arch
      uri: '${2//\'/\'\'}'
      sha256: "${checksum%% *}"
      bin: kubectl-hookfilter
      files:
        - from: $folder/bin/kubectl-hookfilter
          to: .
        - from: $folder/share/doc/hookfilter/LICENSE
          to: .
EOF
