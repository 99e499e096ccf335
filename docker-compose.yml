# deploy/make-env.sh && docker compose up --build
# With NVIDIA GPUs: docker compose --profile gpu up --build
name: penstock

x-settings: &settings
  PENSTOCK_POOLS: '{"gpu": {"gpu": true, "memory_mb": 8192, "concurrency": 2}}'
  PENSTOCK_SHUTDOWN_GRACE_SECONDS: '30'

x-storage: &storage
  <<: *settings
  DATABASE_URL: postgres://penstock:${POSTGRES_PASSWORD:?Run deploy/make-env.sh first}@postgres/penstock
  REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis
  PENSTOCK_SECRET_KEY: ${PENSTOCK_SECRET_KEY:?}

x-service: &service
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  tmpfs: ['/tmp:exec,mode=1777']
  stop_grace_period: 50s
  healthcheck:
    test:
      [
        CMD,
        node,
        -e,
        "fetch('http://127.0.0.1:9464/ready').then((r) => process.exit(r.ok ? 0 : 1))",
      ]
    start_period: 2m

x-platform: &platform
  <<: *service
  build: { context: ., dockerfile: deploy/image/Dockerfile, target: platform }
  networks: [storage, bus, platform]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    nats: { condition: service_healthy }

# Workers run plugins, so they are on no network with the database or Redis.
x-worker: &worker
  <<: *service
  build: { context: ., dockerfile: deploy/image/Dockerfile, target: worker }
  networks: [bus, workers]
  depends_on:
    nats: { condition: service_healthy }

x-gpu-worker: &gpu-worker
  <<: *worker
  profiles: [gpu]
  build: { context: ., dockerfile: deploy/image/Dockerfile, target: cuda-worker }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

services:
  api:
    <<: *platform
    command: [serve, api]
    ports: ['127.0.0.1:8080:8080']
    environment:
      <<: *storage
      NATS_URL: nats://api.default:${PENSTOCK_NATS_API_DEFAULT:?}@nats:4222
      OPENAI_API_BASE_URL: ${OPENAI_API_BASE_URL:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}

  jobs:
    <<: *platform
    command: [serve, jobs]
    environment:
      <<: *storage
      NATS_URL: nats://jobs.default:${PENSTOCK_NATS_JOBS_DEFAULT:?}@nats:4222
      OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318

  filter-worker:
    <<: *worker
    command: [serve, filter-worker]
    environment:
      <<: *settings
      NATS_URL: nats://filter-worker.default:${PENSTOCK_NATS_FILTER_WORKER_DEFAULT:?}@nats:4222
    volumes: ['filter-worker-data:/var/lib/penstock', 'filter-worker-cache:/var/cache/penstock']

  tool-runner:
    <<: *worker
    command: [serve, tool-runner]
    environment:
      <<: *settings
      NATS_URL: nats://tool-runner.default:${PENSTOCK_NATS_TOOL_RUNNER_DEFAULT:?}@nats:4222
    volumes: ['tool-runner-data:/var/lib/penstock', 'tool-runner-cache:/var/cache/penstock']

  pipe-worker:
    <<: *worker
    command: [serve, pipe-worker]
    environment:
      <<: *settings
      NATS_URL: nats://pipe-worker.default:${PENSTOCK_NATS_PIPE_WORKER_DEFAULT:?}@nats:4222
    volumes: ['pipe-worker-data:/var/lib/penstock', 'pipe-worker-cache:/var/cache/penstock']

  filter-worker-gpu:
    <<: *gpu-worker
    command: [serve, filter-worker]
    environment:
      <<: *settings
      PENSTOCK_POOL: gpu
      NATS_URL: nats://filter-worker.gpu:${PENSTOCK_NATS_FILTER_WORKER_GPU:?}@nats:4222
    volumes:
      ['filter-worker-gpu-data:/var/lib/penstock', 'filter-worker-gpu-cache:/var/cache/penstock']

  tool-runner-gpu:
    <<: *gpu-worker
    command: [serve, tool-runner]
    environment:
      <<: *settings
      PENSTOCK_POOL: gpu
      NATS_URL: nats://tool-runner.gpu:${PENSTOCK_NATS_TOOL_RUNNER_GPU:?}@nats:4222
    volumes: ['tool-runner-gpu-data:/var/lib/penstock', 'tool-runner-gpu-cache:/var/cache/penstock']

  pipe-worker-gpu:
    <<: *gpu-worker
    command: [serve, pipe-worker]
    environment:
      <<: *settings
      PENSTOCK_POOL: gpu
      NATS_URL: nats://pipe-worker.gpu:${PENSTOCK_NATS_PIPE_WORKER_GPU:?}@nats:4222
    volumes: ['pipe-worker-gpu-data:/var/lib/penstock', 'pipe-worker-gpu-cache:/var/cache/penstock']

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: penstock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ['postgres:/var/lib/postgresql/data']
    networks: [storage]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, penstock], interval: 2s, retries: 30 }

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, 'yes', --requirepass, '${REDIS_PASSWORD:?}']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes: ['redis:/data']
    networks: [storage]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

  nats:
    image: nats:2-alpine
    restart: unless-stopped
    command: [nats-server, -c, /etc/penstock/nats.conf]
    environment:
      GOMAXPROCS: '1'
      PENSTOCK_NATS_API_DEFAULT: ${PENSTOCK_NATS_API_DEFAULT:?}
      PENSTOCK_NATS_JOBS_DEFAULT: ${PENSTOCK_NATS_JOBS_DEFAULT:?}
      PENSTOCK_NATS_PROVIDER_WORKER_DEFAULT: ${PENSTOCK_NATS_PROVIDER_WORKER_DEFAULT:?}
      PENSTOCK_NATS_FILTER_WORKER_DEFAULT: ${PENSTOCK_NATS_FILTER_WORKER_DEFAULT:?}
      PENSTOCK_NATS_TOOL_RUNNER_DEFAULT: ${PENSTOCK_NATS_TOOL_RUNNER_DEFAULT:?}
      PENSTOCK_NATS_PIPE_WORKER_DEFAULT: ${PENSTOCK_NATS_PIPE_WORKER_DEFAULT:?}
      PENSTOCK_NATS_FILTER_WORKER_GPU: ${PENSTOCK_NATS_FILTER_WORKER_GPU:?}
      PENSTOCK_NATS_TOOL_RUNNER_GPU: ${PENSTOCK_NATS_TOOL_RUNNER_GPU:?}
      PENSTOCK_NATS_PIPE_WORKER_GPU: ${PENSTOCK_NATS_PIPE_WORKER_GPU:?}
    volumes: ['./deploy/nats:/etc/penstock:ro']
    networks: [bus]
    healthcheck:
      { test: [CMD, wget, -qO-, 'http://127.0.0.1:8222/healthz'], interval: 2s, retries: 30 }

  collector:
    image: otel/opentelemetry-collector-contrib:0.146.0
    restart: unless-stopped
    command: [--config, /etc/penstock/stdout.yaml]
    environment:
      COLLECTOR_HOST: 0.0.0.0
    volumes: ['./deploy/collector:/etc/penstock:ro']
    networks: [platform]

networks:
  storage: { internal: true }
  bus: { internal: true }
  platform:
  workers:

volumes:
  postgres:
  redis:
  filter-worker-data:
  filter-worker-cache:
  tool-runner-data:
  tool-runner-cache:
  pipe-worker-data:
  pipe-worker-cache:
  filter-worker-gpu-data:
  filter-worker-gpu-cache:
  tool-runner-gpu-data:
  tool-runner-gpu-cache:
  pipe-worker-gpu-data:
  pipe-worker-gpu-cache:
