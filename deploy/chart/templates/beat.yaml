{{- $it := dict "top" . "part" "beat" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "inforce.metadata" $it | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "inforce.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "inforce.labels" $it | nindent 8 }}
    spec:
      {{- include "inforce.pod" $it | nindent 6 }}
          args: [beat]
