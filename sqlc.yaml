version: "2"
overrides:
  go:
    overrides:
      - {db_type: uuid, go_type: github.com/google/uuid.UUID}
      - {db_type: uuid, nullable: true, go_type: {import: github.com/google/uuid, type: UUID, pointer: true}}
      - {db_type: timestamptz, go_type: time.Time}
      - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
      - {db_type: pg_catalog.timestamptz, go_type: time.Time}
      - {db_type: pg_catalog.timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
sql:
  - engine: postgresql
    schema: internal/platform/pg/migrations
    queries: internal/platform/audit
    gen:
      go: &go
        package: store
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        out: internal/platform/audit/internal/store
  - engine: postgresql
    schema: internal/platform/pg/migrations
    queries: internal/platform/seal
    gen: {go: {<<: *go, out: internal/platform/seal/internal/store}}

  - engine: postgresql
    schema: services/authz/migrations
    queries: services/authz
    gen: {go: {<<: *go, out: services/authz/internal/store}}

  # browser-grants
  - engine: postgresql
    schema: services/browser-grants/migrations
    queries: services/browser-grants
    gen: {go: {<<: *go, out: services/browser-grants/internal/store}}

  # agentbus
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/apps
    gen: {go: {<<: *go, out: services/agentbus/internal/apps/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/channels
    gen: {go: {<<: *go, out: services/agentbus/internal/channels/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/connections
    gen: {go: {<<: *go, out: services/agentbus/internal/connections/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/files
    gen: {go: {<<: *go, out: services/agentbus/internal/files/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/reports
    gen: {go: {<<: *go, out: services/agentbus/internal/reports/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/routes
    gen: {go: {<<: *go, out: services/agentbus/internal/routes/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/tasks
    gen: {go: {<<: *go, out: services/agentbus/internal/tasks/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/batches
    gen: {go: {<<: *go, out: services/agentbus/internal/batches/internal/store}}
  - engine: postgresql
    schema: services/agentbus/migrations
    queries: services/agentbus/internal/consents
    gen: {go: {<<: *go, out: services/agentbus/internal/consents/internal/store}}

  # scopes
  - engine: postgresql
    schema: services/scopes/migrations
    queries: services/scopes
    gen: {go: {<<: *go, out: services/scopes/internal/store}}
