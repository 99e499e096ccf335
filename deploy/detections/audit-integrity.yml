title: The audit is incomplete or altered
id: 7a7b0f40-051e-4545-bf27-f5bf9d0df898
name: audit_integrity
status: experimental
description: The chain failed verification, or the receiver did not take some records.
logsource:
  product: penstock
  service: audit
detection:
  selection:
    metadata.event_code: [audit.verify, audit.export_refused]
    unmapped.outcome: failure
  condition: selection
level: critical
