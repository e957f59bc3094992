apiVersion: batch/v1
kind: Job
metadata:
  name: wipe
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: psql
          {{- include "shop.client" . | nindent 10 }}
          command: [psql, -c, "drop table {{ .Values.table }}"]
