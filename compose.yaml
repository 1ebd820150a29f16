# A server, Redis and Celery workers for a team: see docs/serving.md.
x-dgm: &dgm
  build:
    context: .
    args:
      DGM_DATA_URL: ${DGM_DATA_URL:-}
  restart: unless-stopped
  depends_on: [redis]
  volumes: ["home:/var/lib/dgm"]
  environment:
    DGM_REDIS_URL: redis://redis:6379/0
    DGM_UPLOADS: ${DGM_UPLOADS:-0}
    DGM_URL_PREFIX: ${DGM_URL_PREFIX:-}
    DGM_ALLOWED_HOSTS: ${DGM_ALLOWED_HOSTS:-localhost}
    # Left empty, each has its default. The image itself sets DGM_HOME and DGM_DATA_DIR.
    DGM_DATA_URL: ${DGM_DATA_URL:-}
    DGM_CACHE_MB: ${DGM_CACHE_MB:-}
    DGM_WORKERS: ${DGM_WORKERS:-}
    DGM_FIT_SECONDS: ${DGM_FIT_SECONDS:-}
    DGM_UPLOAD_MB: ${DGM_UPLOAD_MB:-}
    DGM_STORAGE_MB: ${DGM_STORAGE_MB:-}
    DGM_UNPACKED_MB: ${DGM_UNPACKED_MB:-}

services:
  web:
    <<: *dgm
    # dgm has no log-in of its own: publish it to a proxy that has.
    ports: ["127.0.0.1:8050:8050"]
  medium:
    <<: *dgm
    command: dgm worker --lane medium --concurrency 2
    healthcheck: { disable: true }
  long:
    <<: *dgm
    command: dgm worker --lane long --concurrency 1
    healthcheck: { disable: true }
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It holds only queues and notes about jobs, and none of them needs to survive a restart.
    command: ["redis-server", "--save", ""]

volumes:
  home:
