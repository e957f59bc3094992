# For Helm 4 only. Helm 3 loads no plugin at all from a directory that holds this one.
apiVersion: v1
type: postrenderer/v1
name: hookfilter-render
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/render.sh
  platformHooks:
    install:
      - command: ${HELM_PLUGIN_DIR}/render.sh
        args: [--provide-binary]
