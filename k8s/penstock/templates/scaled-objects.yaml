{{- range include "penstock.services" . | fromJsonArray }}
{{- if eq .autoscaling.kind "keda" }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ .name }}
  labels: {{- toYaml .selector | nindent 4 }}
spec:
  scaleTargetRef: { name: {{ .name }} }
  # Work does not wait for a worker that is not there, so a pool cannot scale to zero.
  minReplicaCount: {{ max 1 .replicas }}
  maxReplicaCount: {{ .autoscaling.maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "KEDA needs monitoring.prometheusUrl" $.Values.monitoring.prometheusUrl | quote }}
        threshold: {{ .autoscaling.inFlight | quote }}
        {{- if eq .role "api" }}
        query: sum(avg_over_time(penstock_turns_running{namespace="{{ $.Release.Namespace }}"}[1m]))
        {{- else }}
        {{- $workers := printf `{namespace="%s",role="%s",pool="%s"}` $.Release.Namespace .role .pool }}
        query: sum(avg_over_time(penstock_worker_sessions{{ $workers }}[1m]))
    # A plugin with a low concurrency fills its queue before a worker has much in flight.
    - type: prometheus
      metadata:
        serverAddress: {{ $.Values.monitoring.prometheusUrl | quote }}
        threshold: {{ .autoscaling.queued | quote }}
        query: sum(avg_over_time(penstock_plugin_calls_queued[1m]) and on (instance) penstock_worker_sessions{{ $workers }})
        {{- end }}
{{- end }}
{{- end }}
