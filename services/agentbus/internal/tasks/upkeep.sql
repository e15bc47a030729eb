-- name: DoubtUnfinishedTasks :many
-- ever_wrote makes a later resume ask for confirmation again.
update tasks t set status = 'outcome_unknown', cause = @cause::text, ever_wrote = true, version = t.version + 1,
    updated_at = now(), waiting_since = now(),
    history = jsonb_set(t.history::jsonb, '{moments}', coalesce(t.history::jsonb -> 'moments', '[]')
        || jsonb_build_object('at', now(), 'status', 'outcome_unknown', 'cause', @cause::text))::json
from (select id, status from tasks where status in ('queued', 'running')) was
where t.id = was.id
returning sqlc.embed(t), was.status as was;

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
