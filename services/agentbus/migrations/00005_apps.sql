-- +goose Up

create table apps (
    id uuid not null,
    organization_id text not null default organization(),
    key text collate "C" not null,
    revision bigint not null default 1,
    -- Null once the app is deleted. The row stays, so that the sum of revisions only rises.
    definition bytea,
    -- Kept beside the definition, so that an app which can no longer be read still holds its origins.
    origins text[] not null,
    updated_at timestamptz not null default now(),
    primary key (key, organization_id)
);
call isolate('apps', null, 'select, insert, update');

-- Changes whenever an app does.
create function apps_version() returns bigint language sql stable
return (select coalesce(sum(revision), 0)::bigint from apps);

-- What a worker's heartbeat said besides erp_account, as JSON: its apps, its version and its steps.
-- It is empty for a worker that said nothing more.
alter table worker_leases add column profile bytea not null default '';

-- The same two, from the latest heartbeat that was refused.
alter table worker_credentials add column erp_account bytea not null default '';
alter table worker_credentials add column profile bytea not null default '';
