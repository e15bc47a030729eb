-- name: CountWaitingTodos :one
select count(*) as items, coalesce(sum(size), 0)::bigint as bytes from (
    select t.size from todos t where t.owner_id = @owner_id and t.state in ('pending', 'leased')
    union all
    select t.size from todos t where t.owner_id = @owner_id and t.state = 'dead'
) waiting;

-- name: CountHeld :one
select count(*) as items, coalesce(sum(size), 0)::bigint as bytes, count(*) filter (where reason = 'over_quota') as over_quota
from quarantine where owner_id = @owner_id;

-- The count begins again once the owner is no longer told of the earlier ones.
-- name: NoteRefusedDelivery :exec
insert into refused_deliveries as r (owner_id, webhook_id) values (@owner_id, @webhook_id)
on conflict (owner_id, webhook_id, organization_id) do update set last_at = now(),
    deliveries = case when r.last_at < now() - make_interval(secs => @lifetime_seconds::float8) then 1 else r.deliveries + 1 end,
    first_at = case when r.last_at < now() - make_interval(secs => @lifetime_seconds::float8) then now() else r.first_at end;

-- name: ListRefusedDeliveries :many
select webhook_id, deliveries, first_at, last_at from refused_deliveries
where owner_id = @owner_id and last_at > now() - make_interval(secs => @lifetime_seconds::float8)
order by last_at desc limit @row_limit;

-- name: OwnersWithHeldOverQuota :many
select distinct owner_id from quarantine where reason = 'over_quota';

-- name: HeldOverQuota :many
select id, queue, size from quarantine
where owner_id = @owner_id and reason = 'over_quota' and queue = any (@queues::text[])
order by id;

-- name: DiscardTodos :execrows
update todos set state = 'discarded', due_at = now(), lease_token = null
where todos.owner_id = @owner_id and todos.id = any (array(
    select t.id from todos t where t.state = any (@states::text[]) and t.queue = @queue and t.owner_id = @owner_id
    limit @row_limit for update skip locked
));
