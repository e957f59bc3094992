apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      initContainers:
        - name: wait-for-migration
          {{- include "shop.client" . | nindent 10 }}
          command: [sh, -c, "until psql -c 'table {{ .Values.table }}'; do sleep 2; done"]
      containers:
        - name: web
          image: nginx:1.27
