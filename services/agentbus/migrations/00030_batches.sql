-- +goose Up

create table batches (
    id uuid primary key,
    organization_id text not null default organization(),
    owner_id uuid not null,
    status text collate "C" not null check (status in ('awaiting_confirmation', 'running', 'paused', 'finished', 'cancelled')),
    reason text not null default '',
    version bigint not null default 1,
    route text collate "C" not null,
    route_title text not null,
    -- What the employee last saw or agreed to: the route, and the state of their account.
    route_revision bigint not null,
    generation bigint not null,
    credential_endings bigint not null default 0,
    -- Keyed hashes of the file's bytes, and of the values that were read from it.
    file_digest bytea not null,
    values_digest bytea not null,
    -- The employee knows that the same rows were confirmed before.
    again boolean not null,
    skip_repeats boolean not null default false,
    row_count integer not null,
    invalid_count integer not null,
    repeat_count integer not null,
    stored_bytes bigint not null,
    -- The row whose task was made last, and how many rows before it have failed one after another.
    current_row integer not null default 0,
    failures integer not null default 0,
    sealed_details bytea not null,
    created_at timestamptz not null default now(),
    confirmed_at timestamptz,
    updated_at timestamptz not null default now()
);
create index batches_by_owner on batches (owner_id, id);
create index batches_by_values on batches (values_digest);
create index batches_by_status on batches (status, updated_at);
call isolate('batches', 'owner_id', 'select, insert, update, delete');
call admit('batches', 'sweep', 'select');

create table batch_rows (
    -- A batch is stored after its rows, when they have been counted.
    batch_id uuid not null references batches on delete cascade deferrable initially deferred,
    owner_id uuid not null,
    number integer not null,
    invalid boolean not null,
    repeats boolean not null,
    organization_id text not null default organization(),
    -- A keyed hash of the owner, the route and the values. It is empty for an invalid row.
    digest bytea not null,
    -- Null once the row's task has been deleted.
    sealed_values bytea,
    primary key (batch_id, number, organization_id)
);
create index batch_rows_by_digest on batch_rows (digest) where not invalid;
call isolate('batch_rows', 'owner_id', 'select, insert, update (sealed_values, repeats)');

-- A task keeps its batch_id and loses its batch_row when the row is to be tried again as another task.
alter table tasks add column batch_id uuid, add column batch_row integer;
-- +goose StatementBegin
do $$ begin execute format('grant update (batch_row) on tasks to %I', service_role()); end $$;
-- +goose StatementEnd
create unique index tasks_by_batch_row on tasks (batch_id, batch_row, organization_id) where batch_row is not null;
create index tasks_by_batch_status on tasks (batch_id, status) include (assignee_id, organization_id) where batch_row is not null;

-- +goose StatementBegin
create function erase_batch_row() returns trigger language plpgsql set search_path from current as $$
begin
    update batch_rows set sealed_values = null where batch_id = new.batch_id and number = new.batch_row;
    return null;
end
$$;
-- +goose StatementEnd
create trigger erased after update of deleted on tasks for each row
    when (new.deleted and new.batch_row is not null) execute function erase_batch_row();
