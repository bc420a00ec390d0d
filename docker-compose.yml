# A cluster on one machine. docs/cluster.md says how to start it and submit to it.
services:
  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: puzzlemill
      POSTGRES_DB: puzzlemill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["data:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, puzzlemill]
      interval: 3s
      retries: 20
    restart: unless-stopped

  redis:
    image: redis:7
    # Nothing in Redis needs to outlive it.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 3s
      retries: 20
    restart: unless-stopped

  worker:
    build: .
    command: [puzzlemill, worker, --concurrency, "${WORKER_SLOTS:-1}"]
    init: true
    environment:
      PUZZLEMILL_DATABASE_URL: postgresql://puzzlemill:${POSTGRES_PASSWORD}@postgres:5432/puzzlemill
      PUZZLEMILL_BROKER_URL: redis://:${REDIS_PASSWORD}@redis:6379/0
    volumes: ["cache:/var/cache/puzzlemill"]
    mem_limit: ${WORKER_MEMORY:-4g}
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, puzzlemill, workers, --check]
      interval: 30s
      start_period: 30s
    restart: unless-stopped

  web:
    build: .
    command: [puzzlemill, serve, --host, 0.0.0.0, --port, "8000"]
    init: true
    environment:
      PUZZLEMILL_DATABASE_URL: postgresql://puzzlemill:${POSTGRES_PASSWORD}@postgres:5432/puzzlemill
      PUZZLEMILL_BROKER_URL: redis://:${REDIS_PASSWORD}@redis:6379/0
      # A token that the server made would be lost with its container, and everyone signed out.
      PUZZLEMILL_TOKEN: ${PUZZLEMILL_TOKEN:?set PUZZLEMILL_TOKEN}
      no_proxy: 127.0.0.1
    ports: ["127.0.0.1:${WEB_PORT:-8000}:8000"]
    volumes: ["cache:/var/cache/puzzlemill"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/health', timeout=10)"]
      interval: 30s
      start_period: 30s
    restart: unless-stopped

volumes:
  data:
  cache:
