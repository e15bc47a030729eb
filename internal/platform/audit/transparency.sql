-- name: LockTree :exec
select pg_advisory_xact_lock('audit_head'::regclass::oid::bigint);

-- name: TakeUnlogged :many
with oldest as (
    select u.id, u.events from audit_unlogged u order by u.id limit @event_limit::integer
), counted as (
    select oldest.id, sum(oldest.events) over (order by oldest.id) - oldest.events as earlier from oldest
), taken as (
    delete from audit_unlogged where id = any (array(select counted.id from counted where earlier < @event_limit::integer))
    returning event_ids
)
select unnest(event_ids)::uuid as event_id from taken order by 1;

-- name: ReadEvents :many
select * from audit_events where id = any (@ids::uuid[]);

-- name: ReadHead :many
select size, edge, checkpoint from audit_head;

-- name: SaveHead :exec
insert into audit_head (size, edge, checkpoint) values (@size, @edge, @checkpoint)
on conflict (organization_id) do update set size = excluded.size, edge = excluded.edge, checkpoint = excluded.checkpoint;

-- name: AddLeaves :exec
insert into audit_leaves (position, leaves) values (@position, @leaves);

-- name: ReadLeaves :many
select position, leaves from audit_leaves
where position >= (select max(earlier.position) from audit_leaves earlier where earlier.position <= @start::bigint)
    and position < @until::bigint
order by position;

-- name: ReadHeadAndCount :one
-- One statement, so that the count is of the events that this checkpoint must cover.
select coalesce((select checkpoint from audit_head), '')::text as checkpoint,
    ((select count(*) from audit_events) - (select coalesce(sum(events), 0) from audit_unlogged))::bigint as events;

-- name: ListStrays :many
select e.id from audit_events e
except select encode(substring(leaves from start for 16), 'hex')::uuid
    from (select l.leaves || '' as leaves from audit_leaves l offset 0) unpacked, generate_series(1, length(leaves) - 47, 48) start
except select unnest(event_ids) from audit_unlogged
order by 1 limit @row_limit;

-- name: ListEventsOfType :many
select * from audit_events where type = @type order by id;

-- name: CountUnlogged :one
select coalesce(sum(events), 0)::bigint from audit_unlogged where id < @before;
