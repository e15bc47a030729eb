-- name: CreateCredential :one
insert into worker_credentials (id, account_id, generation, name, token_hash)
select @id, @account_id, @generation, @name, @token_hash
where (select count(*) from worker_credentials where account_id = @account_id and revoked_at is null) < @most::bigint
returning created_at;

-- name: ListCredentials :many
select c.id, c.name, c.created_at, c.refusal, c.seen_at, c.erp_account, c.profile, sqlc.embed(l),
    (select apps_version())::bigint as apps_version,
    clock_timestamp()::timestamptz as now, service_now()::timestamptz as service_now,
    r.id as running_id, r.kind as running_kind, r.updated_at as running_since,
    coalesce((select min(q.waiting_since) from tasks q where q.assignee_id = c.account_id and q.status = 'queued'),
        clock_timestamp())::timestamptz as queued_since
from worker_credentials c
join worker_leases l on l.account_id = c.account_id
left join tasks r on r.assignee_id = c.account_id and r.status = 'running'
where c.account_id = @account_id and c.generation = @generation and c.revoked_at is null
    and c.id < @before and (sqlc.narg(only_id)::uuid is null or c.id = sqlc.narg(only_id))
order by c.id desc limit @row_limit;

-- name: GetCredential :one
select * from worker_credentials where id = @id and account_id = @account_id;

-- name: NoteCredentialSeen :exec
update worker_credentials set refusal = @refusal, seen_at = @seen_at, erp_account = @erp_account, profile = @profile
where id = @id and account_id = @account_id;

-- name: RevokeCredentials :many
update worker_credentials set revoked_at = clock_timestamp()
where account_id = @account_id and revoked_at is null and (id = @id or generation < @before_generation)
returning id;

-- name: FindWorkers :many
-- Each live credential, its employee's lease, and the task that runs or else is next.
-- This is planned once, perhaps on an empty table; "is null" would invite a scan of the partial index.
select c.id, c.generation, c.token_hash, sqlc.embed(l), (select service_now())::timestamptz as service_now,
    (select apps_version())::bigint as apps_version,
    coalesce(head.id, '00000000-0000-0000-0000-000000000000')::uuid as next_id, coalesce(head.route, '')::text as next_route
from worker_credentials c
join worker_leases l on l.account_id = c.account_id
left join lateral (
    (select r.id, r.route from tasks r where r.assignee_id = c.account_id and r.status = 'running')
    union all
    (select q.id, q.route from tasks q where q.assignee_id = c.account_id and q.status = 'queued' order by q.waiting_since, q.id limit 1)
    limit 1
) head on true
where c.id = any(@ids::uuid[]) and num_nulls(c.revoked_at) = 1;
