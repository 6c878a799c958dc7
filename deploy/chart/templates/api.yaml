{{- $it := dict "top" . "part" "api" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "inforce.metadata" $it | nindent 2 }}
spec:
  {{- if not .Values.api.autoscaling.enabled }}
  replicas: {{ .Values.api.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "inforce.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "inforce.labels" $it | nindent 8 }}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "inforce.labels" $it | nindent 14 }}
      {{- include "inforce.pod" $it | nindent 6 }}
          args: [serve]
          ports: [{name: http, containerPort: 8750}]
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # Not /readyz, which would take out every pod at once while Redis or Neo4j is down.
          readinessProbe:
            httpGet: {path: /servingz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          # Requests still arrive for a moment after a pod has left the Service.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata: {{- include "inforce.metadata" $it | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "inforce.labels" $it | nindent 4 }}
  ports: [{name: http, port: {{ .Values.service.port }}, targetPort: http}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "inforce.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "inforce.labels" $it | nindent 6 }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "inforce.name" $it }}
  labels: {{ toJson .Values.serviceMonitor.labels }}
spec:
  selector:
    matchLabels: {{- include "inforce.labels" $it | nindent 6 }}
  endpoints:
    - port: http
      authorization:
        credentials: {name: {{ .Values.existingSecret | quote }}, key: INFORCE_METRICS_TOKEN}
{{- end }}
