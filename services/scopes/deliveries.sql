-- Stores each delivery that is not a repeat, with a todo unless its queue is '', and
-- removes any held copy. The nil id stands for no identity. It returns the ids stored.
-- name: StoreDeliveries :many
with arrived as (
    select unnest(@ids::uuid[]) as id, unnest(@owner_ids::uuid[]) as owner_id, unnest(@webhook_ids::uuid[]) as webhook_id,
        nullif(unnest(@identities::uuid[]), '00000000-0000-0000-0000-000000000000') as identity,
        nullif(unnest(@other_identities::uuid[]), '00000000-0000-0000-0000-000000000000') as other_identity,
        unnest(@queues::text[]) as queue, unnest(@events::text[]) as event, unnest(@formats::text[]) as format,
        unnest(@sizes::integer[]) as size, unnest(@payloads::bytea[]) as payload
), stored as (
    insert into deliveries (webhook_id, id, owner_id, identity, other_identity, dropped, event, format, payload)
    select webhook_id, id, owner_id, identity, other_identity, queue = '', event, format, payload from arrived
    on conflict do nothing
    returning deliveries.id, deliveries.identity, deliveries.other_identity
), queued as (
    insert into todos (owner_id, id, webhook_id, size, queue, event)
    select owner_id, id, webhook_id, size, queue, event from arrived
    where queue <> '' and array_position(array(select stored.id from stored), arrived.id) is not null
), unheld as (
    delete from quarantine
    where (quarantine.other_identity = any (array(select stored.other_identity from stored))
            or quarantine.identity = any (array(select stored.identity from stored)) and quarantine.other_identity is null)
        and array_position(@owner_ids::uuid[], quarantine.owner_id) is not null
)
select stored.id from stored;

-- name: FindDeliveries :many
select id, identity, other_identity from deliveries
where (identity = any (@identities::uuid[]) or other_identity = any (@other_identities::uuid[]))
    and array_position(@owner_ids::uuid[], owner_id) is not null;

-- name: GetDelivery :one
select format, payload from deliveries where owner_id = @owner_id and webhook_id = @webhook_id and id = @id and payload is not null;

-- name: RecentDeliveries :many
select id, event, created_at, default_queue::text, held::boolean from (
    (select d.id, d.event, d.created_at, '' as default_queue, false as held, d.payload is not null as kept from deliveries d
        where d.owner_id = @owner_id and d.webhook_id = @webhook_id order by d.id desc limit @row_limit)
    union all
    (select q.id, q.event, q.created_at, q.default_queue, true, true from quarantine q
        where q.owner_id = @owner_id and q.webhook_id = @webhook_id order by q.id desc limit @row_limit)
) recent
where kept order by id desc limit @row_limit;

-- A pruned delivery keeps only its identities, which recognize a repeat. One that has none is deleted.
-- name: PruneDeliveries :exec
with pruned as (
    select unnest(@owner_ids::uuid[]) as owner_id, unnest(@webhook_ids::uuid[]) as webhook_id, unnest(@ids::uuid[]) as id
), erased as (
    delete from deliveries d using pruned
    where (d.owner_id, d.webhook_id, d.id) = (pruned.owner_id, pruned.webhook_id, pruned.id) and d.identity is null
)
update deliveries d set payload = null from pruned
where (d.owner_id, d.webhook_id, d.id) = (pruned.owner_id, pruned.webhook_id, pruned.id) and d.identity is not null;
