-- name: CreateTask :one
insert into tasks (id, assignee_id, created_by, generation, status, cause, route, route_revision, route_title, kind, timeout_seconds,
    channel_id, channel_name, batch_id, batch_row, consent_id, key_digest, request_digest, sealed_request, sealed_plan, history, created_at, updated_at, waiting_since)
values (@id, @assignee_id, @assignee_id, @generation, 'awaiting_confirmation', 'created', @route, @route_revision, @route_title, @kind,
    @timeout_seconds, @channel_id, @channel_name, @batch_id, @batch_row, @consent_id,
    @key_digest, @request_digest, @sealed_request, @sealed_plan, '{}', now(), now(), now())
on conflict (key_digest, organization_id) where key_digest is not null do nothing
returning *;

-- name: TaskByKey :one
select * from tasks where key_digest = @key_digest and assignee_id = @assignee_id;

-- name: GetTask :one
select * from tasks where id = @id and assignee_id = @assignee_id and not deleted;

-- name: TaskByNumber :many
select * from tasks where number = @number and assignee_id = @assignee_id and not deleted;

-- name: ListTasks :many
-- A page from each status is merged, so that no filter has to pass over an employee's history.
select t.* from tasks t where t.assignee_id = @assignee_id and t.id = any(array(
    select page.id from unnest(@statuses::text[]) as wanted(status) cross join lateral (
        select p.id from tasks p
        where p.assignee_id = @assignee_id and p.archived = @archived and p.status = wanted.status and not p.deleted
            and p.id < @before and (@route::text = '' or p.route = @route)
        order by p.id desc limit @row_limit
    ) page order by page.id desc limit @row_limit
)) order by t.id desc;

-- name: LockTask :one
select sqlc.embed(tasks), clock_timestamp()::timestamptz as now from tasks
where id = @id and assignee_id = @assignee_id and not deleted for update;

-- name: LockRunningTask :one
select sqlc.embed(tasks), clock_timestamp()::timestamptz as now from tasks
where assignee_id = @assignee_id and status = 'running' for update;

-- name: LockClaimable :one
-- The task, if it is running, or is queued while none is.
select sqlc.embed(t), clock_timestamp()::timestamptz as now from tasks t
where t.id = @id and t.assignee_id = @assignee_id and (t.status = 'running' or t.status = 'queued'
    and not exists (select from tasks r where r.assignee_id = @assignee_id and r.status = 'running'))
for update;

-- name: FirstOfEachRevision :many
-- Each employee's running task, and their first queued task of each revision of a route, in the order of the queue.
-- The tasks of one revision have the same origins and kinds of step, so if the first is held, all are.
select t.id, t.assignee_id, t.status, t.route, t.waiting_since, t.sealed_plan from tasks t
where t.assignee_id = any(@employees::uuid[]) and t.id = any(array(
    select found.id from unnest(@employees::uuid[]) as e(id) cross join lateral (
        (select r.id from tasks r where r.assignee_id = e.id and r.status = 'running')
        union all
        (select distinct on (q.route, q.route_revision) q.id from tasks q
        where q.assignee_id = e.id and q.status = 'queued' order by q.route, q.route_revision, q.waiting_since, q.id)
    ) found
)) order by t.waiting_since, t.id;

-- name: SaveTask :exec
update tasks set status = @status, cause = @cause, version = @version, updated_at = @updated_at, waiting_since = @waiting_since,
    generation = @generation, epoch = @epoch, deadline = @deadline, last_write = @last_write, attempt = @attempt,
    ever_wrote = @ever_wrote, unresolved = @unresolved, has_screenshot = @has_screenshot, archived = @archived,
    reported = @reported, history = @history, sealed_report = @sealed_report
where id = @id and assignee_id = @assignee_id;

-- name: EraseTask :exec
update tasks set deleted = true, request_digest = null, sealed_request = null, sealed_plan = null, sealed_report = null
where id = @id and assignee_id = @assignee_id;

-- name: ExpiredTasks :many
select id, assignee_id from tasks
where status in ('awaiting_confirmation', 'queued', 'blocked') and waiting_since < now() - make_interval(secs => @limit_seconds::float8)
limit @row_limit;

-- name: PlaybooksOnlyReading :many
select id, assignee_id, route, generation, version from tasks where status = 'running' and kind = 'playbook' and last_write < 0;

-- name: EndedTasks :many
select id, assignee_id from tasks
where assignee_id = @assignee_id and not archived and not deleted and generation < @generation
    and status in ('awaiting_confirmation', 'queued', 'running', 'blocked', 'outcome_unknown')
limit @row_limit;

-- name: LockTasks :many
select sqlc.embed(tasks), clock_timestamp()::timestamptz as now from tasks
where id = any(@ids::uuid[]) and assignee_id = any(@owners::uuid[]) order by id for update;
