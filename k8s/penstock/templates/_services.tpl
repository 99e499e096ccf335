{{/* Every enabled service, with its defaults filled in, as a JSON list. */}}
{{- define "penstock.services" -}}
{{- $services := list -}}
{{- range $key, $own := .Values.services -}}
  {{- $service := mergeOverwrite (deepCopy $.Values.defaults) (dict "role" $key) $own -}}
  {{- /* Merged, two volumes' sources would be invalid, and two placements might match no node. */ -}}
  {{- range $field, $value := pick $own "nodeSelector" "affinity" }}{{ $_ := set $service $field $value }}{{ end -}}
  {{- range $name, $source := $own.volumes }}{{ $_ := set $service.volumes $name $source }}{{ end -}}
  {{- $hostsPlugins := has $service.role (list "filter-worker" "tool-runner" "pipe-worker") -}}
  {{- $hasStorage := has $service.role (list "api" "jobs") -}}
  {{- if not (or $hostsPlugins $hasStorage (eq $service.role "provider-worker")) -}}
    {{- fail (printf "services.%s needs a role" $key) -}}
  {{- end -}}
  {{- if eq $service.role "jobs" }}{{ $_ := set $service.autoscaling "kind" "none" }}{{ end -}}
  {{- if not $hostsPlugins }}{{ $_ := set $service "volumes" (dict "data" (dict) "cache" (dict)) }}{{ end -}}
  {{- $name := printf "%s-%s" $.Release.Name $key -}}
  {{- /* KEDA puts "keda-hpa-" before it. Cutting names short could give two services the same one. */ -}}
  {{- $longest := eq $service.autoscaling.kind "keda" | ternary 54 63 -}}
  {{- if and $service.enabled (gt (len $name) $longest) -}}
    {{- fail (printf "%s is over %d characters: shorten the name of the release or the service" $name $longest) -}}
  {{- end -}}
  {{- if and $service.enabled (ne $service.autoscaling.kind "none") (gt (int $service.replicas) (int $service.autoscaling.maxReplicas)) -}}
    {{- fail (printf "services.%s has more replicas than its autoscaling.maxReplicas" $key) -}}
  {{- end -}}
  {{- $selector := dict "app.kubernetes.io/name" "penstock" "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $key -}}
  {{- $facts := dict "name" $name "selector" $selector "hasStorage" $hasStorage -}}
  {{- $_ := set $facts "image" ($service.image | default (ternary "worker" "platform" $hostsPlugins)) -}}
  {{- if $service.enabled }}{{ $services = append $services (mergeOverwrite $service $facts) }}{{ end -}}
{{- end -}}
{{- toJson $services -}}
{{- end -}}

{{/* The service `api`, as a JSON list that is empty where it is disabled. */}}
{{- define "penstock.api" -}}
{{- $found := list -}}
{{- range include "penstock.services" . | fromJsonArray -}}
  {{- if eq (get .selector "app.kubernetes.io/component") "api" }}{{ $found = list . }}{{ end -}}
{{- end -}}
{{- toJson $found -}}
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
