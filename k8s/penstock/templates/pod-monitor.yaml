{{- if .Values.monitoring.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{- merge (include "penstock.labels" . | fromYaml) .Values.monitoring.podMonitorLabels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "penstock.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}
