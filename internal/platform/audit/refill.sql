-- name: ListCheckpoints :many
select * from audit_receipts order by minute desc limit @row_limit;

-- name: SaveCheckpoint :exec
with thinned as (
    delete from audit_receipts where minute < (select minute from audit_receipts order by minute desc offset 60 limit 1)
)
insert into audit_receipts (minute, sequence, event_id, reached)
values (greatest(date_trunc('minute', clock_timestamp()), (select max(minute) from audit_receipts)), @sequence, @event_id, @reached)
on conflict (minute, organization_id) do update set sequence = excluded.sequence, event_id = excluded.event_id, reached = excluded.reached;

-- name: ForgetCheckpoints :exec
delete from audit_receipts where minute > @after;

-- name: Refill :one
with batches as (
    select array_agg(id order by id) as ids
    from (select id, (row_number() over (order by id) - 1) / 100 as batch from audit_events e where e.id >= @from_id) numbered
    group by batch
), queued as (
    insert into audit_outbox as waiting (id, event_ids) select ids[1], ids from batches
    on conflict (id, organization_id) do update set event_ids = array(select distinct unnest(waiting.event_ids || excluded.event_ids))
)
select coalesce(sum(cardinality(ids)), 0)::bigint from batches;

-- name: PruneEvents :one
-- It stops at the first event that waits for the stream or for the transparency log. So what it has deleted
-- is exactly the logged events up to an id, which is what lets an auditor tell a pruning from a removal.
with deleted as (
    delete from audit_events where id = any (array(
        select e.id from audit_events e
        where e.id < @before
            and e.id < all (select o.id from audit_outbox o order by o.id limit 1)
            and e.id < all (select u.id from audit_unlogged u order by u.id limit 1)
        order by e.id limit @row_limit
    ))
    returning id
)
select count(*) as events,
    coalesce((array_agg(deleted.id order by deleted.id desc))[1], '00000000-0000-0000-0000-000000000000')::uuid as through,
    coalesce((select max(size) from audit_head), 0)::bigint as log_size
from deleted;
