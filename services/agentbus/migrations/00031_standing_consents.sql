-- +goose Up

create table standing_consents (
    id uuid primary key,
    organization_id text not null default organization(),
    owner_id uuid not null,
    -- 'active' until it ends. One that is used up stays so, because its last tasks may still be queued under it.
    status text collate "C" not null default 'active',
    route text collate "C" not null,
    route_title text not null,
    channel_id uuid,
    channel_name text not null,
    -- The route, apps, account and channel as they were when it was given.
    basis json not null,
    sealed_terms bytea not null,
    -- A keyed hash of the terms and the basis, by which a repeated request is known.
    digest bytea not null,
    max_tasks integer not null,
    used_tasks integer not null default 0 check (used_tasks <= max_tasks),
    last_used_at timestamptz,
    -- A schedule's earliest occurrence that has been neither run nor counted as missed. Null if none is to come.
    next_at timestamptz,
    missed_count integer not null default 0,
    missed json not null default '[]',
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    ended_at timestamptz
);
create index standing_consents_by_owner on standing_consents (owner_id, id);
create index standing_consents_active on standing_consents (owner_id, route) where status = 'active';
create index standing_consents_due on standing_consents (next_at) where status = 'active';
call isolate('standing_consents', 'owner_id', 'select, insert, update (status, used_tasks, last_used_at, next_at, missed_count, missed, ended_at)');
call admit('standing_consents', 'sweep', 'select', $$status = 'active'$$);

alter table tasks add column consent_id uuid;
create index tasks_by_consent on tasks (consent_id, id) where consent_id is not null;

-- Rises whenever the channel's employee changes, so that binding it back revives no consent.
alter table channels add column binding bigint not null default 0;
