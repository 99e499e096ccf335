# Sends Penstock's audit to a syslog server over TLS, as RFC 5424 messages of OCSF JSON.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4318

processors:
  transform:
    log_statements:
      - set(log.attributes["message"], String(log.body))
      - set(log.attributes["appname"], scope.name)
      - set(log.attributes["priority"], 110) # The facility "log audit", at the level "informational".

# The exporter's queue is off, so a record is acknowledged only once the connection has it. Penstock's own
# log is the queue.
exporters:
  syslog:
    endpoint: ${env:SYSLOG_HOST}
    port: ${env:SYSLOG_PORT:-6514}
    network: tcp
    protocol: rfc5424
    enable_octet_counting: true
    sending_queue:
      enabled: false
    retry_on_failure:
      enabled: false

service:
  pipelines:
    logs:
      receivers: [otlp]
      processors: [transform]
      exporters: [syslog]
