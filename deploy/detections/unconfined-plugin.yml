title: A plugin ran without the sandbox
id: 1e1b4c78-16b3-4d6a-be67-f559a46c9e41
name: unconfined_plugin
status: experimental
description: A worker has PENSTOCK_SANDBOX=off.
logsource:
  product: penstock
  service: audit
detection:
  selection:
    unmapped.detail.sandbox: 'off'
  condition: selection
level: high
