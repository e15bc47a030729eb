-- The transparency log: a Merkle tree over the service's audit events.

-- +goose Up

-- Events that the log has not taken in yet, a row for each recording, under its lowest id.
-- Ids commit out of order, so a high-water mark would lose some.
create table audit_unlogged (
    id uuid not null,
    events integer not null,
    organization_id text not null default organization(),
    event_ids uuid[] not null,
    primary key (id, organization_id)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
call isolate('audit_unlogged', null, 'select, insert, delete');

-- The tree's leaves, in runs. They outlive their events, so that old checkpoints can be checked after pruning.
create table audit_leaves (
    -- Of the run's first leaf, counted from 0.
    position bigint not null,
    organization_id text not null default organization(),
    -- For each event, its id and the SHA-256 of its record.
    leaves bytea not null,
    primary key (position, organization_id)
);
alter table audit_leaves alter leaves set storage external;
call isolate('audit_leaves', null, 'select, insert');

-- The latest checkpoint alone. With the earlier ones at hand, the log's end could be cut off unseen.
create table audit_head (
    organization_id text not null default organization() primary key,
    size bigint not null,
    -- The hashes of the tree's complete subtrees, which is all that adding a leaf needs.
    edge bytea not null,
    checkpoint text not null
) with (fillfactor = 20);
call isolate('audit_head', null, 'select, insert, update');

-- A trigger also catches what replicas of the last version record during an upgrade.
-- It names its schema, since a function that sets search_path is slower to call.
-- +goose StatementBegin
do $$ begin execute format($function$
    create function queue_for_log() returns trigger language plpgsql as $body$
    begin
        insert into %I.audit_unlogged (id, events, organization_id, event_ids)
        select (array_agg(id order by id))[1], count(*), organization_id, array_agg(id order by id) from recorded group by organization_id;
        return null;
    end
    $body$
$function$, current_schema()); end $$;
-- +goose StatementEnd
create trigger recorded after insert on audit_events referencing new table as recorded
    for each statement execute function queue_for_log();

-- Creating the trigger has locked the table, so each event is either queued here or by the trigger.
insert into audit_unlogged (id, events, organization_id, event_ids)
select (array_agg(id order by id))[1], count(*), organization_id, array_agg(id order by id)
from (select id, organization_id, (row_number() over (order by id) - 1) / 1000 as run from audit_events) numbered
group by run, organization_id;
