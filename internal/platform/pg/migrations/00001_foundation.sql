-- Every service's schema starts with this file, run by the schema's owner.

-- +goose Up

-- A local setting reads '' once its transaction has ended, hence the nullif.
create function organization() returns text language sql stable parallel safe
return nullif(current_setting('ambit.organization', true), '');

create function principals() returns uuid[] language sql stable parallel safe
return nullif(current_setting('ambit.principals', true), '')::uuid[];

create function purpose() returns text language sql stable parallel safe
return nullif(current_setting('ambit.purpose', true), '');

-- The role that the service runs as. It owns nothing.
create function service_role() returns text language sql stable
return current_user || '_' || current_schema();

-- isolate forces row-level security on a table and grants the service these
-- privileges on the rows of its organization. With an owner column, a
-- transaction reaches only the rows of the principals that it names.
-- The sub-selects are evaluated once a statement. array_position, unlike
-- = any, cannot become an index condition that multiplies a batch's look-ups.
-- +goose StatementBegin
create procedure isolate(tbl regclass, owner_column text, privileges text) language plpgsql as $$
begin
    execute format('alter table %s enable row level security, force row level security', tbl);
    execute format('grant %s on %s to %I', privileges, tbl, service_role());
    execute format('create policy maintenance on %s to %I using (true)', tbl, current_user);
    execute format('create policy organization on %s as restrictive to %I using (organization_id = (select organization()))', tbl, service_role());
    if owner_column is null then
        execute format('create policy shared on %s to %I using (true)', tbl, service_role());
    elsif owner_column <> '' then
        execute format('create policy owned on %s to %I using (array_position((select principals()), %I) is not null)', tbl, service_role(), owner_column);
    end if;
end
$$;
-- +goose StatementEnd

-- admit adds a narrow policy: a transaction that names this purpose may run
-- the command on the rows that meet the condition, whoever owns them.
-- +goose StatementBegin
create procedure admit(tbl regclass, for_purpose text, command text, condition text default 'true') language plpgsql as $$
begin
    execute format('create policy %I on %s for %s to %I %s ((select purpose()) = %L and (%s))',
        for_purpose || '_' || command, tbl, command, service_role(),
        case command when 'insert' then 'with check' else 'using' end, for_purpose, condition);
end
$$;
-- +goose StatementEnd

create table audit_events (
    id uuid not null,
    time timestamptz not null,
    -- The nil id is the system.
    actor uuid not null,
    organization_id text not null default organization(),
    type text collate "C" not null,
    subject text not null,
    data text not null,
    primary key (id, organization_id)
);
create index audit_events_by_type on audit_events (type, id);
create index audit_events_by_actor on audit_events (actor, id);
call isolate('audit_events', '', 'select, insert');
call admit('audit_events', 'audit', 'select');
-- +goose StatementBegin
do $$ begin execute format('create policy append on audit_events for insert to %I with check (true)', service_role()); end $$;
-- +goose StatementEnd

-- Events that JetStream has not acknowledged yet, a row for each recording.
-- Ids commit out of order, so a high-water mark would lose some.
create table audit_outbox (
    id uuid not null,
    organization_id text not null default organization(),
    event_ids uuid[] not null,
    primary key (id, organization_id)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
call isolate('audit_outbox', null, 'select, insert, update, delete');

-- The newest event that JetStream acknowledged in each recent minute. While the
-- stream holds it, it holds this service's earlier ones too.
create table audit_receipts (
    minute timestamptz not null,
    organization_id text not null default organization(),
    sequence bigint not null,
    event_id uuid not null,
    -- How far the relay had come: when the oldest event of that round was recorded.
    reached timestamptz not null,
    primary key (minute, organization_id)
) with (fillfactor = 20);
call isolate('audit_receipts', null, 'select, insert, update, delete');

-- The keys that seal this service's data, each wrapped by a key of the operator's ring.
create table data_keys (
    organization_id text not null default organization(),
    id integer not null,
    wrapped bytea not null,
    created_at timestamptz not null default now(),
    primary key (organization_id, id)
);
call isolate('data_keys', null, 'select, insert, update');
