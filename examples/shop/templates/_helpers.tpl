{{- define "shop.client" -}}
image: postgres:17
env:
  - {name: PGHOST, value: db}
  - {name: PGUSER, value: postgres}
  - name: PGPASSWORD
    valueFrom:
      secretKeyRef: {name: db, key: password}
{{- end }}
