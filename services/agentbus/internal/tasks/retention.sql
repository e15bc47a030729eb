-- name: OldTasks :many
select id, assignee_id from tasks
where status in ('succeeded', 'failed', 'cancelled') and not deleted and waiting_since < now() - make_interval(secs => @age_seconds::float8)
order by waiting_since limit @row_limit;

-- name: TasksWithOldPictures :many
select id, assignee_id from tasks
where status in ('succeeded', 'failed', 'cancelled') and has_screenshot and waiting_since < now() - make_interval(secs => @age_seconds::float8)
order by waiting_since limit @row_limit;

-- Quotas keep the files few, so it starts from them.
-- name: TasksWithOldFiles :many
select t.id, t.assignee_id, least(sum(f.size), 2147483647)::integer as size
from task_files given join tasks t on t.id = given.task_id join files f on f.id = given.file_id
where t.status in ('succeeded', 'failed', 'cancelled') and t.waiting_since < now() - make_interval(secs => @age_seconds::float8)
group by t.id, t.assignee_id limit @row_limit;

-- A task may have been resumed since it was found.
-- name: LockOldTasks :many
select sqlc.embed(tasks), clock_timestamp()::timestamptz as now from tasks
where id = any(@ids::uuid[]) and status in ('succeeded', 'failed', 'cancelled') and not deleted
    and waiting_since < now() - make_interval(secs => @age_seconds::float8)
order by assignee_id for update skip locked;

-- name: MeasureTasks :one
select count(*) as items, coalesce(sum(
    coalesce(octet_length(sealed_request), 0) + coalesce(octet_length(sealed_plan), 0) + coalesce(octet_length(sealed_report), 0)
), 0)::bigint as bytes
from tasks where status in ('succeeded', 'failed', 'cancelled') and not deleted;

-- name: MeasureScreenshots :one
select count(*) as items, coalesce(sum(octet_length(sealed_image)), 0)::bigint as bytes from task_screenshots;
