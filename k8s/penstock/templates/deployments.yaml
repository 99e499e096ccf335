{{- /* A pod that is scraped in both ways would count twice. */ -}}
{{- $scraping := .Values.monitoring.podMonitor | ternary (dict) (dict "prometheus.io/scrape" "true" "prometheus.io/port" "9464") }}
{{- range include "penstock.services" . | fromJsonArray }}
{{- $isApi := eq .role "api" }}
{{- $settings := dict "PENSTOCK_POOL" .pool "PENSTOCK_POOLS" (toJson $.Values.pools) "PENSTOCK_SHUTDOWN_GRACE_SECONDS" $.Values.gracePeriodSeconds }}
{{- if $.Values.secrets.authorities }}{{ $_ := set $settings "NODE_EXTRA_CA_CERTS" "/etc/penstock/ca.crt" }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
  labels: {{- toYaml .selector | nindent 4 }}
spec:
  {{- if eq .autoscaling.kind "none" }}
  replicas: {{ .replicas }}
  {{- end }}
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  strategy:
    rollingUpdate: {{ toJson .rollingUpdate }}
  template:
    metadata:
      labels: {{- merge (dict) .selector .podLabels | toYaml | nindent 8 }}
      annotations: {{- merge (dict) .podAnnotations $scraping | toYaml | nindent 8 }}
    spec:
      {{- include "penstock.pod" $ | nindent 6 }}
      # The wait for the load balancer, the turns' grace period, and the time to close.
      terminationGracePeriodSeconds: {{ add 5 $.Values.gracePeriodSeconds 20 }}
      {{- include "penstock.placement" . | trim | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- toYaml .selector | nindent 14 }}
      containers:
        - name: {{ .role }}
          {{- include "penstock.image" (list $ .image) | nindent 10 }}
          {{- include "penstock.containerSecurity" $ | nindent 10 }}
          args: [serve, {{ .role }}]
          resources: {{- toYaml .resources | nindent 12 }}
          envFrom:
            {{- range concat (.hasStorage | ternary (list $.Values.secrets.platform) (list)) .settingsFrom }}
            - secretRef: { name: {{ . }} }
            {{- end }}
          env:
            - name: NATS_URL
              valueFrom:
                secretKeyRef: { name: {{ $.Values.secrets.nats }}, key: {{ .role }}.{{ .pool }} }
            {{- include "penstock.env" (mergeOverwrite $settings $.Values.settings .settings) | trim | nindent 12 }}
          ports:
            - { name: metrics, containerPort: 9464 }
            {{- if $isApi }}
            - { name: http, containerPort: 8080 }
            {{- end }}
          startupProbe:
            httpGet: { path: /health, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /ready, port: {{ $isApi | ternary "http" "metrics" }} }
            periodSeconds: 3
            timeoutSeconds: 3
          {{- if $isApi }}
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
          {{- end }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /var/lib/penstock }
            - { name: cache, mountPath: /var/cache/penstock }
            {{- if .volumes.models }}
            - { name: models, mountPath: /models, readOnly: true }
            {{- end }}
            {{- if $.Values.secrets.authorities }}
            - { name: authorities, mountPath: /etc/penstock, readOnly: true }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- range $name, $source := .volumes }}
        {{- if or $source (ne $name "models") }}
        - {{ merge (dict "name" $name) ($source | default (dict "emptyDir" (dict))) | toJson }}
        {{- end }}
        {{- end }}
        {{- with $.Values.secrets.authorities }}
        - { name: authorities, secret: { secretName: {{ . }} } }
        {{- end }}
{{- end }}
