title: Refused connection
id: d4d27bdc-458a-4362-b8e3-d119fc973d91
name: plugin_probing
status: experimental
description: A plugin tried a host that its policy does not grant.
logsource:
  product: penstock
  service: audit
detection:
  selection:
    metadata.event_code: sandbox.connect
    unmapped.outcome: denied
  condition: selection
level: informational
---
title: A plugin tries many hosts that it was not granted
id: 8273baba-f615-4676-b219-78d5e665b987
status: experimental
correlation:
  type: value_count
  rules: [plugin_probing]
  group-by: [unmapped.plugin_id]
  timespan: 10m
  condition:
    field: unmapped.detail.grant
    gte: 5
level: high
