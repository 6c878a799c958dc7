{{/* Each takes a dict of `top`, the chart's context, and `part`: api, worker, beat or migrate. */}}

{{- define "inforce.name" -}}
{{ .top.Release.Name | trunc 54 | trimSuffix "-" }}-{{ .part }}
{{- end }}

{{- define "inforce.labels" -}}
app.kubernetes.io/name: inforce
app.kubernetes.io/instance: {{ .top.Release.Name }}
app.kubernetes.io/component: {{ .part }}
{{- end }}

{{- define "inforce.metadata" -}}
name: {{ include "inforce.name" . }}
labels: {{- include "inforce.labels" . | nindent 2 }}
{{- end }}

{{/* A pod's spec. It ends inside its one container, to which the caller adds. */}}
{{- define "inforce.pod" -}}
{{- $values := .top.Values -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
volumes: [{name: tmp, emptyDir: {}}]
containers:
  - name: {{ .part }}
    image: "{{ $values.image.repository }}:{{ $values.image.tag | default .top.Chart.AppVersion }}"
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts: [{name: tmp, mountPath: /tmp}]
    resources: {{ toJson (index $values .part).resources }}
    envFrom:
      - secretRef: {name: {{ required "existingSecret is required" $values.existingSecret | quote }}}
    env:
      {{- $variables := dict "INFORCE_NEO4J_URI" (required "neo4j.uri is required" $values.neo4j.uri) "INFORCE_NEO4J_USER" $values.neo4j.user "INFORCE_RESIDENT_MB" $values.api.residentMB }}
      {{- range $name, $value := $values.settings }}{{ $_ := set $variables $name $value }}{{ end }}
      {{- range $name, $value := $variables }}
      {{- /* A large number would otherwise be printed with an exponent. */}}
      - {name: {{ $name | quote }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}}
      {{- end }}
{{- end }}
