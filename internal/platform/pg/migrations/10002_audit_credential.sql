-- +goose Up

-- The credential that caused each event. Events from before this migration keep an empty kind.
-- The nil id stands for none. No query filters by these columns, so they need no statistics.
alter table audit_events
    add column credential_kind text not null default '',
    add column credential_id uuid not null default '00000000-0000-0000-0000-000000000000';
alter table audit_events alter credential_kind set statistics 0, alter credential_id set statistics 0;
