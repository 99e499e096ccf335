# Sends Penstock's audit to a Splunk HTTP Event Collector.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4318

# The exporter's queue is off, so a record is acknowledged only once Splunk has it. Penstock's own
# log is the queue.
exporters:
  splunk_hec:
    endpoint: ${env:SPLUNK_HEC_URL}
    token: ${env:SPLUNK_HEC_TOKEN}
    source: penstock
    sourcetype: ocsf:penstock
    sending_queue:
      enabled: false
    retry_on_failure:
      enabled: false

service:
  pipelines:
    logs:
      receivers: [otlp]
      exporters: [splunk_hec]
