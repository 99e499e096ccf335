# Sends Penstock's audit to Microsoft Sentinel: to the AppTraces table of its workspace, by way of an
# Application Insights resource. This exporter acknowledges from memory, so watch for gaps.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4318

exporters:
  azuremonitor:
    connection_string: ${env:APPLICATIONINSIGHTS_CONNECTION_STRING}

service:
  pipelines:
    logs:
      receivers: [otlp]
      exporters: [azuremonitor]
