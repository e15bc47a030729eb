-- name: DoubtRunnableTasks :many
-- Any task that could still be confirmed, claimed or resumed may have run since. A failed one stays
-- failed, so that years of them do not come back to the inbox; ever_wrote makes its resume ask again.
update tasks t set status = next.status, ever_wrote = true, version = t.version + 1,
    cause = case when t.status = next.status then t.cause else @cause::text end,
    updated_at = case when t.status = next.status then t.updated_at else now() end,
    waiting_since = case when t.status = next.status then t.waiting_since else now() end,
    history = jsonb_set(t.history::jsonb, '{moments}', coalesce(t.history::jsonb -> 'moments', '[]')
        || jsonb_build_object('at', now(), 'status', next.status, 'cause', @cause::text))::json
from (
    select id, status as was, case status when 'failed' then 'failed' else 'outcome_unknown' end as status
    from tasks where status not in ('succeeded', 'cancelled') and not deleted
) next
where t.id = next.id
returning t.id, t.route, t.assignee_id, t.attempt, t.status, next.was;

-- name: AdvanceEpochs :exec
update worker_leases set epoch = epoch + @leap, credential_id = null, instance = '', erp_account = '', profile = '', fresh_until = 'epoch';

-- name: ListLiveTokens :many
select id, name, account_id, generation from worker_credentials where revoked_at is null order by id;

-- name: CountWork :one
select (select count(*) from worker_leases where credential_id is not null and fresh_until > (select service_now())) as fresh_workers,
    (select count(*) from tasks where status = 'awaiting_confirmation') as awaiting_confirmation,
    (select count(*) from tasks where status = 'queued') as queued,
    (select count(*) from tasks where status = 'running') as running,
    (select count(*) from tasks where status = 'blocked') as blocked;

-- name: ReadHistory :many
-- A deleted task keeps its history.
select history from tasks where id = @id and assignee_id = @assignee_id;
