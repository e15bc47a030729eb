# Adds to compose.yaml: three NATS servers that each hold the audit stream, and two replicas of every service.

x-cluster: &cluster
  AMBIT_NATS_URL: nats://nats:4222,nats://nats-2:4222,nats://nats-3:4222

x-pair: &pair
  deploy: {replicas: 2}
  environment: *cluster

x-gateway: &gateway
  <<: *cluster
  AMBIT_NATS_WEBSOCKET_URL: ws://nats:8443,ws://nats-2:8443,ws://nats-3:8443

x-routes: &routes
  ROUTE_PASSWORD: '"${NATS_ROUTE_PASSWORD}"'
  ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD}@nats:6222", "nats://route:${NATS_ROUTE_PASSWORD}@nats-2:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-3:6222"]

# As in compose.yaml, whose anchors do not reach this file.
x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  dns: ["${DNS_SERVER:-127.0.0.1}"]
  dns_opt: ["timeout:1", "attempts:1"]

x-nats: &nats
  <<: *confined
  image: ${NATS_IMAGE:-nats:2.15.3-alpine}
  user: "65532:65532"
  restart: unless-stopped
  command: [-c, /etc/ambit/cluster.conf]
  healthcheck:
    test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8222/healthz?js-enabled-only=true"]
    interval: 5s
    start_period: 60s
  depends_on:
    nats-config: {condition: service_completed_successfully}

services:
  authz:
    <<: *pair
    environment: {<<: *cluster, AMBIT_AUDIT_REPLICAS: "3"}
  scopes: *pair
  browser-grants: *pair
  agentbus: *pair

  gateway:
    environment: *gateway

  # A service of its own, since replicas cannot share a published port.
  gateway-2:
    <<: *confined
    image: ${AMBIT_IMAGE:-ambit:local}
    command: [serve, gateway]
    read_only: true
    restart: unless-stopped
    stop_grace_period: 20s
    ports: ["127.0.0.1:${HTTP_PORT_2:-8081}:8080"]
    environment:
      <<: *gateway
      AMBIT_HTTP_ADDR: 0.0.0.0:8080
      AMBIT_METRICS_ADDR: 0.0.0.0:9464
      AMBIT_TRUSTED_NETWORK: "true"
      AMBIT_NATS_PASSWORD: ${GATEWAY_NATS_PASSWORD}
      AMBIT_PUBLIC_URL: ${AMBIT_PUBLIC_URL:-}
      AMBIT_TRUSTED_PROXIES: ${AMBIT_TRUSTED_PROXIES:-}
      AMBIT_REQUEST_TIMEOUT: ${AMBIT_REQUEST_TIMEOUT:-}
      AMBIT_LOG_LEVEL: ${AMBIT_LOG_LEVEL:-}
      BROWSER_TASK_GRANTS_ENABLED: ${BROWSER_TASK_GRANTS_ENABLED:-}
      OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9464/readyz"]
      interval: 15s
      timeout: 3s
      start_period: 60s
    depends_on:
      nats: {condition: service_healthy}

  nats:
    command: [-c, /etc/ambit/cluster.conf]
    environment: {<<: *routes, SERVER_NAME: nats}
  nats-2:
    <<: *nats
    environment: {<<: *routes, SERVER_NAME: nats-2}
    volumes: ["./nats:/etc/ambit:ro", "nats-access:/run/ambit:ro", "nats-2-data:/var/tmp"]
  nats-3:
    <<: *nats
    environment: {<<: *routes, SERVER_NAME: nats-3}
    volumes: ["./nats:/etc/ambit:ro", "nats-access:/run/ambit:ro", "nats-3-data:/var/tmp"]

volumes:
  nats-2-data:
  nats-3-data:
