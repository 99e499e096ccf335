{{/* Every enabled service, with its defaults filled in, as a JSON list. */}}
{{- define "penstock.services" -}}
{{- $services := list -}}
{{- range $key, $own := .Values.services -}}
  {{- $service := mergeOverwrite (deepCopy $.Values.defaults) (dict "role" $key) $own -}}
  {{- $hostsPlugins := has $service.role (list "filter-worker" "tool-runner" "pipe-worker") -}}
  {{- $hasStorage := has $service.role (list "api" "jobs") -}}
  {{- if not (or $hostsPlugins $hasStorage (eq $service.role "provider-worker")) -}}
    {{- fail (printf "services.%s needs a role" $key) -}}
  {{- end -}}
  {{- if eq $service.role "jobs" }}{{ $_ := set $service.autoscaling "kind" "none" }}{{ end -}}
  {{- $selector := dict "app.kubernetes.io/name" "penstock" "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $key -}}
  {{- $facts := dict "name" (printf "%s-%s" $.Release.Name $key | trunc 63 | trimSuffix "-") "selector" $selector "hasStorage" $hasStorage -}}
  {{- $_ := set $facts "image" ($service.image | default (ternary "worker" "platform" $hostsPlugins)) -}}
  {{- if $service.enabled }}{{ $services = append $services (mergeOverwrite $service $facts) }}{{ end -}}
{{- end -}}
{{- toJson $services -}}
{{- end -}}

{{- define "penstock.labels" -}}
app.kubernetes.io/name: penstock
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end -}}

{{/* Takes the root and the image's kind. */}}
{{- define "penstock.image" -}}
{{- $root := first . -}}
image: {{ $root.Values.image.repository }}-{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
{{- end -}}
