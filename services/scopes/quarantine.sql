-- name: QuarantineUsage :one
select count(*), coalesce(sum(size), 0)::bigint as bytes,
    coalesce(bool_or(identity = @identity::uuid), false)::boolean as has_identity,
    coalesce(bool_or(other_identity = @other_identity::uuid), false)::boolean as has_other_identity
from quarantine where owner_id = @owner_id;

-- name: HoldDelivery :exec
insert into quarantine (owner_id, id, webhook_id, identity, other_identity, size, queue, default_queue, reason, event, format, detail, payload)
values (@owner_id, @id, @webhook_id, nullif(@identity::uuid, '00000000-0000-0000-0000-000000000000'),
    nullif(@other_identity::uuid, '00000000-0000-0000-0000-000000000000'),
    @size, @queue, @default_queue, @reason, @event, @format, @detail, @payload);

-- name: ListHeld :many
select id, webhook_id, queue, event, reason, detail, size, created_at from quarantine
where owner_id = @owner_id and id < @before and (@queue::text = '' or queue = @queue)
order by id desc limit @row_limit;

-- name: GetHeld :one
select * from quarantine where owner_id = @owner_id and id = @id;

-- name: HeldForQueues :many
select id from quarantine
where owner_id = @owner_id and reason in ('not_granted', 'endpoint_ended') and queue = any (@queues::text[])
order by id;

-- name: DeleteHeld :one
delete from quarantine where owner_id = @owner_id and id = @id returning webhook_id;

-- name: ExpireHeld :many
delete from quarantine where (owner_id, id) in (
    select old.owner_id, old.id from quarantine old
    where old.created_at < now() - make_interval(secs => sqlc.arg(lifetime_seconds)::float8)
    order by old.created_at limit @row_limit
)
returning id, webhook_id;
