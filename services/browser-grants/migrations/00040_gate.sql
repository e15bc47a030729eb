-- +goose Up

-- What a card shows besides its action. Sealed; null once the task is deleted.
alter table approvals add column details bytea;
-- On a request's card, a keyed digest of each kind of request that approve_for_task allows.
alter table approvals add column kinds bytea[] not null default '{}';
create index approvals_allowing_kinds on approvals (session_key) where decision = 'approve_for_task' and offer = '';

-- Pictures are kept apart, so that listing cards does not read them.
create table approval_screenshots (
    approval_id uuid not null,
    organization_id text not null default organization(),
    owner_id uuid not null,
    -- Sealed.
    image bytea not null,
    primary key (approval_id, organization_id),
    foreign key (approval_id, organization_id) references approvals on delete cascade
);
call isolate('approval_screenshots', 'owner_id', 'select, insert, delete');

-- The origins of the apps that have task_grants. Accepting a grant locks its origin's row.
create table grantable_origins (
    origin text collate "C" not null,
    organization_id text not null default organization(),
    primary key (origin, organization_id)
);
call isolate('grantable_origins', null, 'select, insert, update, delete');
-- An app's entry is its origin and a slash, which no entry of a website list is.
call admit('task_grants', 'app_grants', 'select', $$end_reason = '' and entry like '%/'$$);

create table suggested_rules (
    id uuid not null,
    organization_id text not null default organization(),
    -- A hash of the rest, which may be too long for an index.
    key bytea not null,
    origin text not null,
    method text not null,
    path text not null,
    field text not null,
    pattern text not null,
    times integer not null default 1,
    created_at timestamptz not null default now(),
    primary key (id, organization_id),
    unique (key, organization_id)
);
call isolate('suggested_rules', null, 'select, insert, update, delete');
