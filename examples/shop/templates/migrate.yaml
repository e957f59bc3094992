apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: psql
          {{- include "shop.client" . | nindent 10 }}
          command: [psql, -c, "create table if not exists {{ .Values.table }} (name text)"]
