# Three targets: platform (api, jobs, provider-worker), worker and cuda-worker. From the repository's root:
#   docker buildx build -f deploy/image/Dockerfile --target worker --platform linux/amd64,linux/arm64 .
ARG NODE=node:24-bookworm-slim
ARG CUDA=nvidia/cuda:12.8.1-cudnn-runtime-ubuntu22.04

FROM ${NODE} AS assembled
COPY . /source
RUN /source/deploy/image/assemble.sh /opt/penstock

FROM ${NODE} AS platform
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists \
 && install -d -o node -g node /var/lib/penstock /var/cache/penstock \
 && ln -s /opt/penstock/tools/penstock.mjs /usr/local/bin/penstock
COPY --from=assembled /opt/penstock /opt/penstock
ENV NODE_ENV=production \
    HOST=0.0.0.0 \
    PENSTOCK_METRICS_PORT=9464 \
    PENSTOCK_DATA_DIR=/var/lib/penstock \
    PENSTOCK_CACHE_DIR=/var/cache/penstock
USER 1000:1000
EXPOSE 8080 9464
ENTRYPOINT ["penstock"]
CMD ["serve", "api"]

FROM platform AS worker
USER root
ENV PENSTOCK_PREPARED_DIR=/opt/penstock-python
RUN apt-get update \
 && apt-get install -y --no-install-recommends python3 python3-venv libseccomp2 \
 && rm -rf /var/lib/apt/lists \
 && penstock prepare
USER 1000:1000
CMD ["serve", "tool-runner"]

FROM ${CUDA} AS cuda

# CUDA's libraries are added to the worker, so that every pool has the same Python.
FROM worker AS cuda-worker
USER root
RUN --mount=from=cuda,target=/cuda \
    mkdir -p /usr/local/cuda/lib64 \
 && cp -a /cuda/usr/local/cuda-*.*/targets/*/lib/. /cuda/usr/lib/*-linux-gnu/libcudnn* /usr/local/cuda/lib64 \
 && printf '%s\n' /usr/local/cuda/lib64 /usr/local/nvidia/lib64 > /etc/ld.so.conf.d/cuda.conf \
 && ldconfig
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 1000:1000
