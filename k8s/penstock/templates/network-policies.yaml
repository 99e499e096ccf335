{{/* Takes one of the destinations in `networkPolicy`. */}}
{{- define "penstock.egress" -}}
- to: {{ toJson .peers }}
  ports: {{- range .ports }}
    - port: {{ . }}
  {{- end }}
{{- end -}}

{{- $allowed := .Values.networkPolicy }}
{{- if $allowed.enabled }}
{{- range concat $allowed.postgres.ports $allowed.redis.ports }}
{{- if has (toString .) (concat $allowed.outside.ports $allowed.nats.ports $allowed.collector.ports | toStrings) }}
{{- fail (printf "networkPolicy: port %v would open PostgreSQL or Redis to the workers" .) }}
{{- end }}
{{- end }}
# Denies everything but name look-ups.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "penstock.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "penstock.labels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-migration
  labels: {{- include "penstock.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "penstock.labels" . | nindent 6 }}
      app.kubernetes.io/component: migration
  policyTypes: [Egress]
  egress:
    {{- include "penstock.egress" $allowed.postgres | nindent 4 }}
    {{- range include "penstock.api" . | fromJsonArray }}
    {{- range .egress }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
{{- range include "penstock.services" . | fromJsonArray }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .name }}
  labels: {{- toYaml .selector | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - { from: {{ toJson $allowed.scrapers }}, ports: [{ port: metrics }] }
    {{- if eq .role "api" }}
    - { from: {{ toJson $allowed.clients }}, ports: [{ port: http }] }
    {{- end }}
  egress:
    {{- range concat (list "nats" "collector" "outside") (.hasStorage | ternary (list "postgres" "redis") (list)) }}
    {{- include "penstock.egress" (get $allowed .) | nindent 4 }}
    {{- end }}
    {{- range .egress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
