-- A filter that is null costs nothing, because each of these statements is planned for its arguments.

-- name: CountByDayAndRoute :many
select width_bucket(c.at, @midnights::timestamptz[])::integer as day, c.route::text as route, c.status::text as status, sum(c.tasks)::bigint as tasks
from (
    select r.since as at, r.route, r.status, r.tasks from route_tallies r where r.since >= @tallied_since and r.since < @tallied_until
    union all
    select u.created_at, u.route, u.status, u.tasks from untallied(@since, @tallied_since, @tallied_until, @until) u
    where sqlc.narg(employee)::uuid is null or u.assignee_id = sqlc.narg(employee)
) c
where (sqlc.narg(routes)::text[] is null or c.route = any(sqlc.narg(routes)::text[]))
    and (sqlc.narg(statuses)::text[] is null or c.status = any(sqlc.narg(statuses)::text[]))
group by 1, c.route, c.status having sum(c.tasks) > 0;

-- name: CountByEmployee :many
select c.assignee_id, sum(c.tasks)::bigint as total, coalesce(sum(c.tasks) filter (where c.status = 'succeeded'), 0)::bigint as succeeded,
    coalesce(sum(c.tasks) filter (where c.status = 'failed'), 0)::bigint as failed,
    coalesce(sum(c.tasks) filter (where c.status = 'cancelled'), 0)::bigint as cancelled
from (
    select e.assignee_id, e.status, e.tasks from employee_tallies e where e.since >= @tallied_since and e.since < @tallied_until
    union all
    select u.assignee_id, u.status, u.tasks from untallied(@since, @tallied_since, @tallied_until, @until) u
    where (sqlc.narg(employee)::uuid is null or u.assignee_id = sqlc.narg(employee))
        and (sqlc.narg(routes)::text[] is null or u.route = any(sqlc.narg(routes)::text[]))
) c
where sqlc.narg(statuses)::text[] is null or c.status = any(sqlc.narg(statuses)::text[])
group by c.assignee_id having sum(c.tasks) > 0 order by total desc, c.assignee_id limit @row_limit::bigint;

-- name: ReportedTasks :many
-- The page is found in the index alone, so a rare filter does not read every row that it passes over.
select r.id, r.number, r.assignee_id, r.route, r.status, r.cause, r.unresolved, r.deleted, r.created_at, r.waiting_since, r.sealed_request
from tasks r where r.id = any(array(
    select t.id from tasks t
    where t.created_at >= @since and t.created_at < @until::timestamptz
        and (t.created_at, t.id) < (least(@until::timestamptz, (select c.created_at from tasks c where c.id = @after::uuid)), @after::uuid)
        and (sqlc.narg(employee)::uuid is null or t.assignee_id = sqlc.narg(employee))
        and (sqlc.narg(routes)::text[] is null or t.route = any(sqlc.narg(routes)::text[]))
        and (sqlc.narg(statuses)::text[] is null or t.status = any(sqlc.narg(statuses)::text[]))
    order by t.created_at desc, t.id desc limit @row_limit::bigint
)) order by r.created_at desc, r.id desc;

-- name: CountStuck :one
select count(*) from tasks
where status in ('awaiting_confirmation', 'queued', 'blocked', 'outcome_unknown')
    and (status in ('blocked', 'outcome_unknown') or waiting_since < now() - make_interval(secs => @patience_seconds::float8))
    and (sqlc.narg(employee)::uuid is null or assignee_id = sqlc.narg(employee))
    and (sqlc.narg(routes)::text[] is null or route = any(sqlc.narg(routes)::text[]));

-- name: StuckTasks :many
select id, number, assignee_id, route, status, cause, unresolved, deleted, created_at, waiting_since, sealed_request
from tasks
where status in ('awaiting_confirmation', 'queued', 'blocked', 'outcome_unknown')
    and (status in ('blocked', 'outcome_unknown') or waiting_since < now() - make_interval(secs => @patience_seconds::float8))
    and (sqlc.narg(employee)::uuid is null or assignee_id = sqlc.narg(employee))
    and (sqlc.narg(routes)::text[] is null or route = any(sqlc.narg(routes)::text[]))
order by waiting_since limit @row_limit::bigint;
