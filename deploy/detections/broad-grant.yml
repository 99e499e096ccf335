title: A plugin was given broad access
id: 8b5bf2e8-9c9c-4c16-af30-e07080baad33
name: broad_grant
status: experimental
description: A policy now lets a plugin read all users' data, act with their tokens, or run scripts in their browsers.
logsource:
  product: penstock
  service: audit
detection:
  selection:
    metadata.event_code: policy.update
    unmapped.detail.grants: [all_users_data, oauth_token, browser_script]
  condition: selection
level: high
