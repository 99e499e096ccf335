# Sends Penstock's audit to Elasticsearch, as the data stream logs-penstock.otel-default.
# This exporter may acknowledge a record that Elasticsearch then refuses, so watch for gaps.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4318

# With the record's id as the document's, a record that is sent twice is stored once.
processors:
  transform:
    log_statements:
      - set(log.attributes["data_stream.dataset"], "penstock")
      - set(log.attributes["elasticsearch.document_id"], log.attributes["log.record.uid"]) where log.attributes["log.record.uid"] != nil

exporters:
  elasticsearch:
    endpoint: ${env:ELASTICSEARCH_URL}
    api_key: ${env:ELASTICSEARCH_API_KEY}
    logs_dynamic_id:
      enabled: true
    sending_queue:
      wait_for_result: true
      batch:
        flush_timeout: 200ms

service:
  pipelines:
    logs:
      receivers: [otlp]
      processors: [transform]
      exporters: [elasticsearch]
