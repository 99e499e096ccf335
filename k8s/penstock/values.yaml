image:
  # Required: where you pushed the images, as <repository>-platform, -worker and -cuda-worker.
  repository: ''
  # The chart's appVersion by default.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Secrets that already exist. The chart makes none.
secrets:
  # For the API and jobs only: DATABASE_URL, REDIS_URL, PENSTOCK_SECRET_KEY, and any other secret setting.
  platform: penstock
  # The NATS_URL of each service, under the key <role>.<pool>, such as api.default.
  nats: penstock-nats
  # Optional: authorities to trust besides the usual ones, under the key ca.crt.
  authorities: ''

# Settings for every service. See docs/configuration.md.
settings: {}

# Pools that keep their plugins loaded, as in PENSTOCK_POOLS. See docs/gpu.md.
pools: {}

# How long running turns may go on when a pod is told to stop.
gracePeriodSeconds: 120

# What each of `services` has, unless it says otherwise.
defaults:
  enabled: true
  pool: default
  # platform, worker or cuda-worker. By default, worker for the roles that run plugins.
  image: ''
  replicas: 2
  # As in a Deployment. A new pod starts before an old one stops, so it needs room of its own.
  rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  settings: {}
  # Secrets whose keys become settings, such as a package index's credentials.
  settingsFrom: []
  resources:
    requests: { cpu: 250m, memory: 1Gi }
    limits: { memory: 4Gi }
  autoscaling:
    # none, hpa (on CPU) or keda (on work in flight). `replicas` is then the minimum.
    kind: none
    maxReplicas: 10
    cpuPercent: 70
    # For KEDA: the work in flight, and the plugins' calls that wait, for each replica.
    inFlight: 100
    queued: 4
  # For the roles that run plugins. Each is the source of a volume, as in a pod's spec. Without one,
  # data and cache are emptyDirs.
  volumes:
    # The files that plugins keep. Replicas need a ReadWriteMany claim to share them.
    data: {}
    # Plugins' installed packages.
    cache: {}
    # Read-only at /models, for a pool's models_dir.
    models: {}
  # Egress rules besides those below, such as for a model server inside the cluster.
  egress: []
  serviceAccountName: ''
  runtimeClassName: ''
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# One Deployment each. Its role is its name, unless it sets `role`. See values-gpu.yaml for another pool.
services:
  api:
    resources:
      requests: { cpu: 500m, memory: 512Mi }
      limits: { memory: 2Gi }
    autoscaling: { inFlight: 300 }
  jobs:
    replicas: 1
    resources:
      requests: { cpu: 100m, memory: 384Mi }
      limits: { memory: 1Gi }
  filter-worker: {}
  tool-runner: {}
  pipe-worker:
    autoscaling: { inFlight: 300 }

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  # For ingress-nginx: pass each chunk on at once, wait for long turns, and take large uploads.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-body-size: 101m

# Everything is denied but these. An empty list of peers means any address, on those ports alone.
networkPolicy:
  enabled: true
  # Who may call the API, and who may read metrics.
  clients: []
  scrapers: [{ namespaceSelector: {} }]
  nats: { peers: [], ports: [4222] }
  collector: { peers: [], ports: [4317, 4318] }
  # For the API and jobs only.
  postgres: { peers: [], ports: [5432] }
  redis: { peers: [], ports: [6379, 26379] }
  # The package index, model providers, the identity provider and whatever plugins are granted.
  outside:
    ports: [80, 443]
    peers:
      - ipBlock:
          cidr: 0.0.0.0/0
          except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      - ipBlock: { cidr: '2000::/3' }

monitoring:
  # For the Prometheus Operator. Without it, pods carry the prometheus.io annotations.
  podMonitor: false
  podMonitorLabels: {}
  # Where KEDA asks for the work in flight.
  prometheusUrl: ''
