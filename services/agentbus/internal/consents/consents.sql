-- name: LockOwner :exec
select pg_advisory_xact_lock('standing_consents'::regclass::oid::int, hashtext(cast(sqlc.arg(owner_id)::uuid as text)));

-- name: CreateConsent :one
insert into standing_consents (id, owner_id, route, route_title, channel_id, channel_name, basis, sealed_terms, digest, max_tasks, next_at, expires_at)
values (@id, @owner_id, @route, @route_title, @channel_id, @channel_name, @basis, @sealed_terms, @digest, @max_tasks, @next_at, @expires_at)
returning *;

-- name: ActiveDigests :many
select id, digest from standing_consents where owner_id = @owner_id and status = 'active' and used_tasks < max_tasks and expires_at > now();

-- name: GetConsent :one
select * from standing_consents where id = @id and owner_id = @owner_id;

-- name: LockConsent :one
select * from standing_consents where id = @id and owner_id = @owner_id for update;

-- name: ListConsents :many
select * from standing_consents where owner_id = @owner_id and id < @before order by id desc limit @row_limit;

-- name: ConsentsOfChannel :many
-- The one that ends first is spent first.
select * from standing_consents
where owner_id = @owner_id and route = @route and status = 'active' and channel_id = @channel_id::uuid and used_tasks < max_tasks
order by expires_at, id;

-- name: SpendConsent :one
-- Promise 3: the row's lock makes spenders take turns, and each is judged on what the last one left.
update standing_consents set used_tasks = used_tasks + 1, last_used_at = now()
where id = @id and owner_id = @owner_id and status = 'active' and used_tasks < max_tasks and expires_at > clock_timestamp()
returning *;

-- name: SaveOccurrences :exec
update standing_consents set next_at = @next_at, missed_count = @missed_count, missed = @missed where id = @id and owner_id = @owner_id;

-- name: EndConsent :one
update standing_consents set status = @status, ended_at = least(now(), expires_at), next_at = null
where id = @id and owner_id = @owner_id returning *;

-- name: DueConsents :many
select * from standing_consents where status = 'active' and next_at <= now() order by next_at limit @row_limit;

-- name: ActiveConsents :many
select * from standing_consents where status = 'active' and id > @after order by id limit @row_limit;

-- name: EndRestoredConsents :many
update standing_consents set status = 'backup_restored', ended_at = now(), next_at = null where status = 'active' returning *;

-- name: ReadChannels :many
select id, name, binding from channels where id = any(@ids::uuid[]) and account_id = any(@owners::uuid[]);

-- name: Now :one
select clock_timestamp()::timestamptz;

-- name: OldConsents :many
select id, owner_id from standing_consents
where status <> 'active' and ended_at < now() - make_interval(secs => @age_seconds::float8) limit @row_limit;

-- name: DeleteConsents :execrows
delete from standing_consents where id = any(@ids::uuid[]) and owner_id = any(@owners::uuid[]);

-- name: MeasureConsents :one
select coalesce(sum(octet_length(sealed_terms)), 0)::bigint from standing_consents where status <> 'active';
