{{- /* It reaches the database as the API does, so it has the same account, labels and nodes. */ -}}
{{- range include "penstock.api" . | fromJsonArray }}
# Services migrate as they start. Doing it first stops an upgrade before any pod is replaced, if it fails.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-migration
  labels: {{- include "penstock.labels" $ | nindent 4 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/component" "migration") .selector .podLabels | toYaml | nindent 8 }}
      annotations: {{ toJson .podAnnotations }}
    spec:
      {{- include "penstock.pod" $ | nindent 6 }}
      restartPolicy: Never
      {{- include "penstock.placement" . | trim | nindent 6 }}
      containers:
        - name: migration
          {{- include "penstock.image" (list $ "platform") | nindent 10 }}
          {{- include "penstock.containerSecurity" $ | nindent 10 }}
          args: [migrate]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: {{ $.Values.secrets.platform }}, key: DATABASE_URL }
          {{- with $.Values.secrets.authorities }}
            - { name: NODE_EXTRA_CA_CERTS, value: /etc/penstock/ca.crt }
          volumeMounts:
            - { name: authorities, mountPath: /etc/penstock, readOnly: true }
      volumes:
        - { name: authorities, secret: { secretName: {{ . }} } }
          {{- end }}
{{- end }}
