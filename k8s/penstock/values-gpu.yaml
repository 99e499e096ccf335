# A pool of GPU workers for filters. The NATS Secret needs the key filter-worker.gpu.
pools:
  gpu: { gpu: true, models_dir: /models, memory_mb: 8192, concurrency: 2, cpu_cores: 4 }

services:
  gpu-filter-worker:
    role: filter-worker
    pool: gpu
    image: cuda-worker
    replicas: 1
    # An upgrade waits for a spare GPU. Without one, use this, and the pool is away while it loads.
    # rollingUpdate: { maxUnavailable: 1, maxSurge: 0 }
    resources:
      requests: { cpu: '2', memory: 10Gi }
      limits: { memory: 16Gi, nvidia.com/gpu: 1 }
    autoscaling: { inFlight: 4 }
    tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
    volumes:
      models: { persistentVolumeClaim: { claimName: penstock-models } }
