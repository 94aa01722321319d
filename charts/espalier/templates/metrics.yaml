{{- with .Values.metrics }}
{{- if .enabled }}
apiVersion: v1
kind: Service
{{ include "espalier.metadata" (list $ "metrics" $.Release.Namespace dict) }}
spec:
  selector:
    {{- include "espalier.selector" $ | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- else if or .serviceMonitor .alerts .dashboard }}
{{- fail "metrics.serviceMonitor, metrics.alerts and metrics.dashboard need metrics.enabled" }}
{{- end }}

{{- if .serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "espalier.metadata" (list $ "metrics" $.Release.Namespace .labels) }}
spec:
  selector:
    matchLabels:
      {{- include "espalier.selector" $ | nindent 6 }}
  endpoints:
    {{- /* A series' namespace is that of the resources it counts, and not the manager's. */}}
    - {port: metrics, honorLabels: true}
{{- end }}

{{- if .alerts }}
{{- $job := printf "job=\"%s-metrics\"" (include "espalier.name" $) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "espalier.metadata" (list $ "alerts" $.Release.Namespace .labels) }}
spec:
  {{- $.Files.Get "monitoring/alerts.yaml" | replace "job=\"espalier\"" $job | replace "namespace=\"espalier\"" (printf "namespace=%q" $.Release.Namespace) | fromYaml | toYaml | nindent 2 }}
{{- end }}

{{- if .dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{ include "espalier.metadata" (list $ "dashboard" $.Release.Namespace (merge (deepCopy .labels) (dict "grafana_dashboard" "1"))) }}
data:
  espalier.json: |
    {{- $.Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
