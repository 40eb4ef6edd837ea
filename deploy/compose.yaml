# A site behind HTTPS. Its settings go in deploy/.env: see docs/deployment.md.
name: knowpoint

x-knowpoint: &knowpoint
  build: &build
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    KNOWPOINT_URL: ${KNOWPOINT_URL:?set it in deploy/.env}
    DATABASE_URL: postgres://knowpoint:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/knowpoint
    CELERY_BROKER_URL: redis://redis
  volumes:
    - home:/data
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  # Once, before the others, which would otherwise race to do it.
  migrate:
    <<: *knowpoint
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *knowpoint
    command: [serve, --network, --only, web]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 30s

  worker:
    <<: *knowpoint
    command: [serve, --only, io, suggest, ask]

  # Choose one of these two with COMPOSE_PROFILES: a training goes to whichever worker is free.
  train-cpu:
    <<: *knowpoint
    command: [serve, --only, train]
    profiles: [cpu]

  train-gpu:
    <<: *knowpoint
    command: [serve, --only, train]
    profiles: [gpu]
    build:
      <<: *build
      args: { TORCH_INDEX: "https://pypi.org/simple" }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  beat:
    <<: *knowpoint
    command: [serve, --only, beat]

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      KNOWPOINT_URL: ${KNOWPOINT_URL}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: knowpoint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, knowpoint]
      interval: 5s
      retries: 20

  # It keeps nothing: the database records each job, and beat sends again any whose message is lost.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  certificates:
  database:
  home:
