-- name: LockOwner :exec
-- An employee's uploads and first confirmations take turns, so that each sees the batches of the others.
select pg_advisory_xact_lock('batches'::regclass::oid::int, hashtext(cast(sqlc.arg(owner_id)::uuid as text)));

-- name: CountBatches :one
select count(*) filter (where status not in ('finished', 'cancelled')) as open, coalesce(sum(stored_bytes), 0)::bigint as stored_bytes
from batches where owner_id = @owner_id;

-- name: CreateBatch :one
insert into batches (id, owner_id, status, route, route_title, route_revision, generation, file_digest, values_digest, again,
    row_count, invalid_count, repeat_count, stored_bytes, sealed_details)
values (@id, @owner_id, 'awaiting_confirmation', @route, @route_title, @route_revision, @generation, @file_digest, @values_digest, @again,
    @row_count, @invalid_count, @repeat_count, @stored_bytes, @sealed_details)
returning *;

-- name: BatchesWithValues :many
-- Those that wait, and those of which a row may have run.
select * from batches where values_digest = @values_digest and owner_id = @owner_id
    and (status = 'awaiting_confirmation' or confirmed_at is not null or reason = 'backup_restored')
order by id desc limit 100;

-- name: GetBatch :one
select * from batches where id = @id and owner_id = @owner_id;

-- name: LockBatch :one
select * from batches where id = @id and owner_id = @owner_id for update;

-- name: ListBatches :many
select * from batches where owner_id = @owner_id and id < @before and (not @waiting::boolean or status in ('awaiting_confirmation', 'paused'))
order by id desc limit @row_limit;

-- name: MoveBatch :one
update batches set status = @status, reason = @reason, version = version + 1, updated_at = now(), route_revision = @route_revision,
    credential_endings = @credential_endings, skip_repeats = @skip_repeats, repeat_count = @repeat_count,
    current_row = @current_row, failures = @failures,
    confirmed_at = coalesce(confirmed_at, case when @status = 'running' then now() end)
where id = @id and owner_id = @owner_id returning *;

-- name: SaveProgress :exec
update batches set current_row = @current_row, failures = @failures where id = @id and owner_id = @owner_id;

-- name: DeleteBatch :exec
delete from batches where id = @id and owner_id = @owner_id;

-- name: StalledBatches :many
select b.id, b.owner_id from batches b where b.status = 'running'
    and not exists (select from tasks t where t.batch_id = b.id and t.batch_row is not null and t.status in ('queued', 'running'));

-- name: ExpiredBatches :many
select id, owner_id, version from batches
where status = 'awaiting_confirmation' and updated_at < now() - make_interval(secs => @wait_seconds::float8)
    or status = 'paused' and updated_at < now() - make_interval(secs => @pause_seconds::float8)
limit 200;

-- name: CancelRestoredBatches :many
update batches set status = 'cancelled', reason = 'backup_restored', version = version + 1, updated_at = now()
where status in ('awaiting_confirmation', 'running', 'paused') returning *;

-- name: OneEndedBatch :many
select id, owner_id from batches
where status in ('finished', 'cancelled') and updated_at < now() - make_interval(secs => @age_seconds::float8) limit 1;

-- name: LockEndedBatch :many
-- Its failed rows may have been tried again since it was found.
select * from batches
where id = @id and owner_id = @owner_id and status in ('finished', 'cancelled') and updated_at < now() - make_interval(secs => @age_seconds::float8)
for update skip locked;

-- name: MeasureBatches :one
select coalesce(sum(stored_bytes), 0)::bigint from batches where status in ('finished', 'cancelled');
