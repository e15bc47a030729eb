-- name: LockUnwritten :many
-- The tasks of a batch or a standing consent that could still be stopped before they change anything.
select sqlc.embed(tasks), clock_timestamp()::timestamptz as now from tasks
where assignee_id = @assignee_id and not archived and not deleted and (batch_id = @source::uuid or consent_id = @source::uuid)
    and status = any(@statuses::text[]) and (status <> 'running' or last_write < 0)
order by id for update;

-- name: ReleaseRows :exec
update tasks set batch_row = null
where batch_id = @batch_id::uuid and batch_row is not null and assignee_id = @assignee_id and not ever_wrote and not deleted
    and (status = 'cancelled' and (cause = 'expired' or id = any(@also::uuid[])) or status = 'failed' and @failed::boolean);

-- name: TasksOfConsent :many
select * from tasks where consent_id = @consent_id::uuid and assignee_id = @assignee_id and not deleted and id < @before
order by id desc limit @row_limit;
