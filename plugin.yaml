# A legacy plugin, the one form that both Helm 3 and Helm 4 load.
name: hookfilter
version: 0.2.0
usage: make a chart's hooks work without Helm
description: >-
  Orders rendered manifests and converts their hooks for kubectl, Argo CD, kapp, Flux and others.
  Start with `helm hookfilter template NAME CHART`, or see `helm hookfilter --help`.
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/hookfilter
hooks:
  install: '"$HELM_PLUGIN_DIR/packaging/helm-plugin/provide-binary.sh"'
  update: '"$HELM_PLUGIN_DIR/packaging/helm-plugin/provide-binary.sh"'
