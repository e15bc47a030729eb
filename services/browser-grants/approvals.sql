-- name: CreateApproval :one
insert into approvals (id, owner_id, generation, holder_id, task_id, session_key, session_id, requester, status, reason, offer, facts, details, kinds, created_at, expires_at)
values (@id, @owner_id, @generation, @holder_id, @task_id, @session_key, @session_id, @requester, 'pending', @reason, @offer, @facts, @details, @kinds, @created_at, @expires_at)
returning *;

-- name: SaveApproval :exec
update approvals
set status = @status, decision = @decision, grant_id = @grant_id, note = @note,
    resolved_at = @resolved_at, expires_at = @expires_at, not_after = @not_after
where id = @id and array[owner_id] = array[@owner_id::uuid];

-- name: GetApproval :one
select * from approvals
where id = @id and array[owner_id] = array[@owner_id::uuid]
  and (sqlc.narg(holder_id)::uuid is null or holder_id = sqlc.narg(holder_id));

-- name: CountPendingApprovals :one
select count(*) from approvals where owner_id = @owner_id and status = 'pending' and expires_at > @now;

-- name: ListApprovals :many
select * from approvals
where owner_id = @owner_id and id < @before
  and (sqlc.narg(holder_id)::uuid is null or holder_id = sqlc.narg(holder_id))
  and (sqlc.narg(task_id)::uuid is null or holder_id = sqlc.narg(task_id) and task_id is not null)
  and (@status::text in ('', 'all') or status = @status)
order by id desc
limit @row_limit;
