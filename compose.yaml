# Untested: no container engine was at hand. docs/running/scaling.md says how to use it.
x-hearthwatch: &hearthwatch
  build: {context: ., dockerfile: Containerfile}
  restart: unless-stopped
  init: true
  environment:
    HEARTHWATCH_DB: postgresql://hearthwatch@database/hearthwatch
    PGPASSWORD: ${DATABASE_PASSWORD:?Put a DATABASE_PASSWORD in .env}
    HEARTHWATCH_SCHEDULER: tls://scheduler:8786
    HEARTHWATCH_CLUSTER_TLS: /tls
    HEARTHWATCH_PUBLIC_URL:
    HEARTHWATCH_HEARTBEAT_URL:
  volumes: ["./tls:/tls:ro"]
  networks: [inside]

services:
  database:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: hearthwatch
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Put a DATABASE_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hearthwatch]
      interval: 5s

  scheduler:
    <<: *hearthwatch
    command: [cluster, scheduler, --host, scheduler]

  worker:
    <<: *hearthwatch
    command: [cluster, worker]
    deploy: {replicas: 2}
    depends_on:
      database: {condition: service_healthy}

  serve:
    <<: *hearthwatch
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8350:8350"]  # put a proxy with TLS in front
    networks: [inside, outside]
    depends_on:
      database: {condition: service_healthy}
      scheduler: {condition: service_started}

networks:
  inside: {internal: true}
  outside: {}

volumes:
  database: {}
