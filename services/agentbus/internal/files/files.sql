-- name: LockOwner :exec
select pg_advisory_xact_lock(hashtextextended('files' || (@owner_id::uuid)::text, 0));

-- name: Usage :one
select coalesce(sum(greatest(size, @min_charge::bigint)), 0)::bigint as bytes, count(*) as files,
    count(*) filter (where not whole and channel_id is not distinct from sqlc.narg(channel_id)::uuid) as open_uploads
from files where owner_id = @owner_id;

-- name: CreateFile :one
insert into files (id, owner_id, channel_id, sealed_name, expires_at)
values (@id, @owner_id, @channel_id, @sealed_name, clock_timestamp() + make_interval(secs => @seconds::float8))
returning *;

-- name: GetFile :one
select * from files where id = @id and owner_id = @owner_id and (expires_at is null or expires_at > clock_timestamp());

-- name: AddPart :exec
insert into file_parts (file_id, part, owner_id, sealed_bytes) values (@file_id, @part, @owner_id, @sealed_bytes);

-- name: GrowFile :one
update files set size = size + @added, parts = parts + 1, whole = @whole,
    expires_at = clock_timestamp() + make_interval(secs => @seconds::float8)
where id = @id and owner_id = @owner_id
returning *;

-- name: DeleteUnfinished :exec
delete from files where id = @id and owner_id = @owner_id and not whole;

-- name: Attach :exec
with kept as (update files set expires_at = null where id = @file_id and files.owner_id = @owner_id returning id)
insert into task_files (task_id, file_id, owner_id) select @task_id, kept.id, @owner_id from kept on conflict do nothing;

-- name: GetTaskFile :one
select f.* from files f join task_files t on t.file_id = f.id
where t.task_id = @task_id and t.file_id = @file_id and t.owner_id = @owner_id and f.owner_id = @owner_id;

-- name: GetPart :one
select sealed_bytes from file_parts where file_id = @file_id and part = @part and owner_id = @owner_id;

-- name: Detach :exec
-- With no file named, all of the task's. The subquery still sees the rows that are deleted here, hence its last condition.
with detached as (
    delete from task_files t where t.task_id = @task_id and t.owner_id = @owner_id
        and (sqlc.narg(file_id)::uuid is null or t.file_id = sqlc.narg(file_id))
    returning t.file_id
)
delete from files f where f.owner_id = @owner_id and f.id in (select d.file_id from detached d)
    and not exists (select from task_files other where other.file_id = f.id and other.task_id <> @task_id);

-- name: ExpiredFiles :many
select id, owner_id from files where expires_at < now() limit @row_limit;

-- name: DeleteExpired :one
delete from files where id = @id and owner_id = @owner_id and expires_at < now() returning whole;
