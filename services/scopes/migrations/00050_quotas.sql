-- +goose Up

alter table quarantine drop constraint if exists quarantine_reason_check;
create index quarantine_over_quota on quarantine (owner_id, id) where reason = 'over_quota';

-- With todos_due, it finds all that counts towards an owner's quota.
create index todos_dead on todos (owner_id) where state = 'dead';

-- Verified deliveries for which even the quarantine had no room, so that their owner can be told.
create table refused_deliveries (
    owner_id uuid not null,
    webhook_id uuid not null,
    organization_id text not null default organization(),
    deliveries bigint not null default 1,
    first_at timestamptz not null default now(),
    last_at timestamptz not null default now(),
    primary key (owner_id, webhook_id, organization_id)
);
call isolate('refused_deliveries', 'owner_id', 'select, insert, update');

-- A delivery whose payload is gone is a mark, by which a repeat is known.
create index deliveries_marks on deliveries (created_at) where payload is null;

-- The sweeps only find old rows. They are deleted as their owners.
drop policy sweep_delete on todos;
drop policy sweep_delete on deliveries;
drop policy sweep_select on deliveries;
call admit('deliveries', 'sweep', 'select', 'dropped or payload is null');
