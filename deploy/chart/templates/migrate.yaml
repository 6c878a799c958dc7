{{- $it := dict "top" . "part" "migrate" }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "inforce.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{- include "inforce.labels" $it | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "inforce.pod" $it | nindent 6 }}
          args: [migrate, --wait, "120"]
