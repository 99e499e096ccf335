# Prometheus rules. docs/operations.md says what to do about each.
groups:
  - name: penstock
    rules:
      - alert: PenstockApiDown
        expr: absent(penstock_turns_running)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: No replica of the API reports. }

      - alert: PenstockWorkersGone
        expr: >-
          count by (namespace, role, pool) (max_over_time(penstock_worker_sessions[1d]))
          unless count by (namespace, role, pool) (penstock_worker_sessions)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'The pool {{ $labels.pool }} has no {{ $labels.role }} any more.' }

      - alert: PenstockAuditLagging
        expr: max(penstock_audit_export_lag_seconds) > 300 or absent(penstock_audit_export_lag_seconds)
        for: 5m
        labels: { severity: critical }
        annotations: { summary: Audit records are not reaching the receiver. }

      - alert: PenstockAuditRefused
        expr: max(penstock_audit_export_refused) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: The receiver has refused audit records. }

      - alert: PenstockStepsFailing
        expr: >-
          sum by (plugin, model, pool) (rate(penstock_step_duration_seconds_count{outcome="failure"}[10m]))
          / sum by (plugin, model, pool) (rate(penstock_step_duration_seconds_count[10m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Over a tenth of the calls of {{ or $labels.plugin $labels.model }} fail.'

      - alert: PenstockCallsQueueing
        expr: sum by (plugin, pool) (penstock_plugin_calls_queued) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          { summary: 'Calls of {{ $labels.plugin }} keep waiting in the pool {{ $labels.pool }}.' }

      - alert: PenstockProcessBusy
        expr: avg_over_time(penstock_event_loop_utilization[5m]) > 0.85
        for: 10m
        labels: { severity: warning }
        annotations: { summary: '{{ $labels.instance }} has little CPU time left.' }
