title: Failed sign-in
id: 05f07714-c798-40cb-991f-5db953304d18
name: failed_sign_ins
status: experimental
description: A password or a single sign-on was refused.
logsource:
  product: penstock
  service: audit
detection:
  selection:
    metadata.event_code: auth.signin
    status_id: 2
  condition: selection
level: informational
---
title: Many failed sign-ins from one address
id: 4c9b327d-a89f-4246-b2e8-f4ad02941bac
status: experimental
correlation:
  type: event_count
  rules: [failed_sign_ins]
  group-by: [src_endpoint.ip]
  timespan: 10m
  condition:
    gte: 20
level: medium
