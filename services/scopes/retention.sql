-- name: OldFinishedTodos :many
select id, owner_id, size from todos
where state in ('done', 'discarded') and due_at < now() - make_interval(secs => @age_seconds::float8)
order by due_at limit @row_limit;

-- name: DiscardedTodos :many
select id, owner_id, size from todos where state = 'discarded' and queue is not null limit @row_limit;

-- name: OldWaitingTodos :many
select id, owner_id, size from todos
where state in ('pending', 'dead') and queue is not null and created_at < now() - make_interval(secs => @age_seconds::float8)
limit @row_limit;

-- name: DeleteTodos :many
delete from todos where todos.id = any (array(
    select t.id from todos t where t.id = any (@ids::uuid[]) and t.state || '' = any (@states::text[]) for update skip locked
))
returning owner_id, webhook_id, id;

-- name: OldDropped :many
select id, owner_id, webhook_id, coalesce(octet_length(payload), 0)::integer as size from deliveries
where dropped and created_at < now() - make_interval(secs => @age_seconds::float8)
order by created_at limit @row_limit;

-- name: OldMarks :many
select id, owner_id, webhook_id, 0::integer as size from deliveries
where payload is null and created_at < now() - make_interval(secs => @age_seconds::float8)
order by created_at limit @row_limit;

-- name: DeleteDeliveries :execrows
delete from deliveries d
using (select unnest(@webhook_ids::uuid[]) as webhook_id, unnest(@ids::uuid[]) as id) old
where (d.webhook_id, d.id) = (old.webhook_id, old.id);

-- name: MeasureTodos :one
select count(*) as items, coalesce(sum(size), 0)::bigint as bytes from todos where state = any (@states::text[]);

-- name: MeasureDropped :one
select count(*) as items, coalesce(sum(octet_length(payload)), 0)::bigint as bytes from deliveries where dropped;

-- name: MeasureMarks :one
select count(*) as items, coalesce(sum(pg_column_size(deliveries.*)), 0)::bigint as bytes from deliveries where payload is null;
