{{- $it := dict "top" . "part" "worker" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "inforce.metadata" $it | nindent 2 }}
spec:
  {{- if not .Values.worker.autoscaling.enabled }}
  replicas: {{ .Values.worker.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "inforce.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "inforce.labels" $it | nindent 8 }}
    spec:
      # A job that takes longer is resumed by another worker.
      terminationGracePeriodSeconds: 60
      {{- include "inforce.pod" $it | nindent 6 }}
          args: [worker, --concurrency, {{ .Values.worker.concurrency | quote }}]
