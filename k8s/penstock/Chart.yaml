apiVersion: v2
name: penstock
description: Runs Open WebUI plugins unchanged, on workers that scale on their own, with every invocation audited.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
