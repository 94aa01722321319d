apiVersion: v1
kind: ServiceAccount
{{ include "espalier.metadata" (list . "manager" .Release.Namespace dict) }}

{{- $rules := list }}
{{- range (.Files.Get "generated/role.yaml" | fromYaml).rules }}
{{- $resources := $.Values.progress.readLogs | ternary .resources (without .resources "pods/log") }}
{{- if $resources }}
{{- $rules = append $rules (set . "resources" $resources) }}
{{- end }}
{{- end }}
{{- if .Values.namespaceSelector }}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "namespaces") "verbs" (list "list" "watch")) }}
{{- end }}
{{- range .Values.namespaces | default (list "") }}
{{ include "espalier.grant" (list $ "manager" . $rules) }}
{{- end }}

{{- if .Values.leaderElection }}
{{- $lease := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") }}
{{- $create := merge (dict "verbs" (list "create")) $lease }}
{{- $renew := merge (dict "verbs" (list "get" "update") "resourceNames" (list "espalier-manager")) $lease }}
{{- $announce := dict "apiGroups" (list "") "resources" (list "events") "verbs" (list "create" "patch") }}
{{ include "espalier.grant" (list . "leader-election" .Release.Namespace (list $create $renew $announce)) }}
{{- end }}
