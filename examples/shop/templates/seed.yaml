{{- if .Values.seed }}
apiVersion: batch/v1
kind: Job
metadata:
  name: seed
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: psql
          {{- include "shop.client" . | nindent 10 }}
          command: [psql, -c, "insert into {{ .Values.table }} values ('apple')"]
{{- end }}
