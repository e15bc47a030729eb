# Ambit as five services, with PostgreSQL and NATS. `make up` generates .env and starts it.

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Docker passes the name of a container that is down to this server, and a real one could answer
  # with a stranger's address. Docker may also give no answer, which would hold up a reconnection.
  dns: ["${DNS_SERVER:-127.0.0.1}"]
  dns_opt: ["timeout:1", "attempts:1"]

x-image: &image
  <<: *confined
  image: ${AMBIT_IMAGE:-ambit:local}
  read_only: true

x-service: &service
  <<: *image
  restart: unless-stopped
  stop_grace_period: 20s
  healthcheck:
    test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9464/readyz?disk=ignore"]
    interval: 15s
    timeout: 3s
    retries: 3
    start_period: 60s
  depends_on:
    migrate: {condition: service_completed_successfully}
    nats: {condition: service_healthy}

x-settings: &settings
  # The stack's network is a bridge inside this machine, and its ports are published on loopback.
  AMBIT_TRUSTED_NETWORK: "true"
  AMBIT_METRICS_ADDR: 0.0.0.0:9464
  AMBIT_PUBLIC_URL: ${AMBIT_PUBLIC_URL:-}
  AMBIT_NATS_URL: ${AMBIT_NATS_URL:-nats://nats:4222}
  AMBIT_WORKER_STALE_AFTER: ${AMBIT_WORKER_STALE_AFTER:-}
  AMBIT_REQUEST_TIMEOUT: ${AMBIT_REQUEST_TIMEOUT:-}
  AMBIT_LOG_LEVEL: ${AMBIT_LOG_LEVEL:-}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}

x-storing: &storing
  <<: *settings
  AMBIT_ENCRYPTION_KEYS: ${AMBIT_ENCRYPTION_KEYS:?run make up}
  AMBIT_ORGANIZATION_ID: ${AMBIT_ORGANIZATION_ID:-}
  # Docker keeps a container's own files on the same disk as its volumes.
  AMBIT_DATABASE_DISK: ${AMBIT_DATABASE_DISK-/}
  AMBIT_DISK_FLOOR_MIB: ${AMBIT_DISK_FLOOR_MIB:-}
  AMBIT_TODO_QUOTA_MIB: ${AMBIT_TODO_QUOTA_MIB:-}
  AMBIT_CARD_QUOTA_MIB: ${AMBIT_CARD_QUOTA_MIB:-}

services:
  gateway:
    <<: *service
    command: [serve, gateway]
    ports: ["127.0.0.1:${HTTP_PORT:-8080}:8080"]
    environment:
      <<: *settings
      AMBIT_HTTP_ADDR: 0.0.0.0:8080
      AMBIT_NATS_PASSWORD: ${GATEWAY_NATS_PASSWORD:?run make up}
      AMBIT_NATS_WEBSOCKET_URL: ws://nats:8443
      AMBIT_TRUSTED_PROXIES: ${AMBIT_TRUSTED_PROXIES:-}
      BROWSER_TASK_GRANTS_ENABLED: ${BROWSER_TASK_GRANTS_ENABLED:-}

  authz:
    <<: *service
    command: [serve, authz]
    environment:
      <<: *storing
      AMBIT_DATABASE_URL: postgres://ambit_authz:${AUTHZ_DATABASE_PASSWORD}@postgres/ambit?sslmode=disable
      AMBIT_NATS_PASSWORD: ${AUTHZ_NATS_PASSWORD}
      AMBIT_ADMIN_USERNAME: ${AMBIT_ADMIN_USERNAME:-}
      AMBIT_ADMIN_PASSWORD: ${AMBIT_ADMIN_PASSWORD:-}

  scopes:
    <<: *service
    command: [serve, scopes]
    environment:
      <<: *storing
      AMBIT_DATABASE_URL: postgres://ambit_scopes:${SCOPES_DATABASE_PASSWORD}@postgres/ambit?sslmode=disable
      AMBIT_NATS_PASSWORD: ${SCOPES_NATS_PASSWORD}

  browser-grants:
    <<: *service
    command: [serve, browser-grants]
    environment:
      <<: *storing
      AMBIT_DATABASE_URL: postgres://ambit_browser_grants:${BROWSER_GRANTS_DATABASE_PASSWORD}@postgres/ambit?sslmode=disable
      AMBIT_NATS_PASSWORD: ${BROWSER_GRANTS_NATS_PASSWORD}
      BROWSER_TASK_GRANTS_ENABLED: ${BROWSER_TASK_GRANTS_ENABLED:-}
      BROWSER_TASK_GRANT_SCOPES: ${BROWSER_TASK_GRANT_SCOPES:-}
      BROWSER_TASK_GRANT_OWNER: ${BROWSER_TASK_GRANT_OWNER:-}

  agentbus:
    <<: *service
    command: [serve, agentbus]
    environment:
      <<: *storing
      AMBIT_DATABASE_URL: postgres://ambit_agentbus:${AGENTBUS_DATABASE_PASSWORD}@postgres/ambit?sslmode=disable
      AMBIT_NATS_PASSWORD: ${AGENTBUS_NATS_PASSWORD}

  # Only this container and `tools` have the owner's login. It also runs the maintenance commands.
  migrate:
    <<: *image
    command: [migrate]
    environment: &owner
      <<: *storing
      AMBIT_DATABASE_URL: postgres://ambit:${OWNER_DATABASE_PASSWORD}@postgres/ambit?sslmode=disable
    depends_on:
      postgres: {condition: service_healthy}

  # Runs `ambit backup` and `ambit restore` for deploy/stack. PostgreSQL's image has the clients of just the server's version.
  tools:
    <<: *confined
    profiles: [tools]
    image: ${POSTGRES_IMAGE:-postgres:17}
    entrypoint: [/opt/ambit/ambit]
    read_only: true
    # It runs as whoever owns the backup. If that is root, it must reach other users' files as root does.
    cap_add: [DAC_OVERRIDE]
    volumes: ["program:/opt/ambit:ro"]
    environment: *owner
    depends_on:
      postgres: {condition: service_healthy}

  # Copies Ambit's program to where `tools` finds it.
  program:
    <<: *image
    profiles: [tools]
    entrypoint: [sh, -ec, "cd /var/lib/ambit; cp /usr/local/bin/ambit draft; mv draft ambit"]
    network_mode: none
    dns: []
    volumes: ["program:/var/lib/ambit"]

  # Writes NATS's users and their subjects, which follow the version of Ambit.
  nats-config:
    <<: *image
    entrypoint: [sh, -ec, "umask 077; cd /var/lib/ambit; ambit nats-config >draft; mv draft access.conf"]
    network_mode: none
    dns: []
    volumes: ["nats-access:/var/lib/ambit"]
    environment:
      AMBIT_NATS_SECRET: ${AMBIT_NATS_SECRET}
      AMBIT_NATS_AUDIT_PASSWORD: ${AMBIT_NATS_AUDIT_PASSWORD:-}

  nats:
    <<: *confined
    image: ${NATS_IMAGE:-nats:2.15.3-alpine}
    command: [-c, /etc/ambit/server.conf]
    user: "65532:65532"
    restart: unless-stopped
    ports: ["127.0.0.1:${NATS_PORT:-14222}:4222"]
    volumes:
      - ./nats:/etc/ambit:ro
      - nats-access:/run/ambit:ro
      # The image has no other folder in which a new volume is writable without root.
      - nats-data:/var/tmp
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8222/healthz?js-enabled-only=true"]
      interval: 5s
      start_period: 60s
    depends_on:
      nats-config: {condition: service_completed_successfully}

  postgres:
    <<: *confined
    image: ${POSTGRES_IMAGE:-postgres:17}
    # Shorter keepalives would drop connections unheard during a brief cut, and leave services waiting on them.
    command: >-
      postgres -c max_connections=200 -c shared_buffers=256MB -c max_wal_size=4GB -c random_page_cost=1.1
      -c autovacuum_naptime=10s -c log_min_error_statement=panic -c log_error_verbosity=terse
      -c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3
    user: postgres
    restart: unless-stopped
    shm_size: 256mb
    volumes:
      - ./postgres/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
      - postgres-data:${POSTGRES_VOLUME_PATH:-/var/lib/postgresql/data}
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      OWNER_DATABASE_PASSWORD: ${OWNER_DATABASE_PASSWORD}
      AUTHZ_DATABASE_PASSWORD: ${AUTHZ_DATABASE_PASSWORD}
      SCOPES_DATABASE_PASSWORD: ${SCOPES_DATABASE_PASSWORD}
      BROWSER_GRANTS_DATABASE_PASSWORD: ${BROWSER_GRANTS_DATABASE_PASSWORD}
      AGENTBUS_DATABASE_PASSWORD: ${AGENTBUS_DATABASE_PASSWORD}
    healthcheck:
      # Over TCP, which the server that runs roles.sql does not open.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1]
      interval: 5s
      start_period: 120s

  collector:
    <<: *confined
    profiles: [tracing]
    image: ${COLLECTOR_IMAGE:-otel/opentelemetry-collector:0.165.0}
    command: [--config=/etc/ambit/collector.yaml]
    restart: unless-stopped
    volumes: ["./tracing/collector.yaml:/etc/ambit/collector.yaml:ro"]

  jaeger:
    <<: *confined
    profiles: [tracing]
    image: ${JAEGER_IMAGE:-jaegertracing/jaeger:2.12.0}
    restart: unless-stopped
    ports: ["127.0.0.1:${JAEGER_PORT:-16686}:16686"]
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0

volumes:
  nats-access:
  nats-data:
  postgres-data:
  program:
