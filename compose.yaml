# A server, Redis and Celery workers for a team: see docs/serving.md.
x-dgm: &dgm
  build: .
  restart: unless-stopped
  depends_on: [redis]
  volumes: ["home:/var/lib/dgm"]
  environment:
    DGM_REDIS_URL: redis://redis:6379/0
    DGM_UPLOADS: ${DGM_UPLOADS:-0}
    DGM_URL_PREFIX: ${DGM_URL_PREFIX:-}
    DGM_ALLOWED_HOSTS: ${DGM_ALLOWED_HOSTS:-localhost}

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
    # Only results expire, so only they are evicted; nothing here needs to survive a restart.
    command: ["redis-server", "--save", "", "--maxmemory", "4gb", "--maxmemory-policy", "volatile-lru"]

volumes:
  home:
