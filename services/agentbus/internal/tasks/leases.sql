-- name: AdvanceClock :exec
-- After an outage the clock is also set back by up to the grace, which gives workers time to reconnect.
insert into service_clock as c (horizon) values (clock_timestamp() + make_interval(secs => @ahead_seconds::float8))
on conflict (organization_id) do update set
    lost = c.lost + greatest(interval '0', least(2 * (clock_timestamp() - c.horizon),
        clock_timestamp() - c.horizon + make_interval(secs => @grace_seconds::float8))),
    horizon = excluded.horizon;

-- name: EnsureLease :exec
insert into worker_leases (account_id) values (@account_id) on conflict do nothing;

-- name: LockLease :exec
select from worker_leases where account_id = @account_id for update;

-- name: SaveLease :exec
update worker_leases set credential_id = @credential_id, instance = @instance, erp_account = @erp_account, profile = @profile,
    epoch = @epoch, fresh_until = @fresh_until, seen_at = @seen_at, free_since = @free_since
where account_id = @account_id;

-- name: ReadLease :one
select sqlc.embed(worker_leases), clock_timestamp()::timestamptz as now, service_now()::timestamptz as service_now
from worker_leases where account_id = @account_id;

-- name: NoteWorkerFree :exec
update worker_leases set free_since = clock_timestamp() where account_id = @account_id;

-- name: RenewLeases :many
-- A lease that is locked, or in which anything but the time would change, is left to the caller.
with beats as (
    select unnest(@credentials::uuid[]) as credential_id, unnest(@instances::bytea[]) as instance,
        unnest(@erp_accounts::bytea[]) as erp_account, unnest(@profiles::bytea[]) as profile
), held as (
    select found.account_id from beats b, lateral (
        select h.account_id from worker_leases h
        where h.credential_id = b.credential_id and h.instance = b.instance and h.erp_account = b.erp_account and h.profile = b.profile
        for update skip locked
    ) found
)
update worker_leases l
set fresh_until = (select service_now() + make_interval(secs => @lease_seconds::float8)), seen_at = now()
where l.account_id = any(array(select account_id from held))
returning sqlc.embed(l), (select apps_version())::bigint as apps_version,
    coalesce((select c.generation from worker_credentials c where c.id = l.credential_id and num_nulls(c.revoked_at) = 1), -1)::bigint as generation,
    coalesce((select t.id from tasks t where t.assignee_id = l.account_id and t.status = 'running'),
        '00000000-0000-0000-0000-000000000000')::uuid as running_id,
    ((select true from tasks t where t.assignee_id = l.account_id and t.status = 'queued' limit 1) is not null)::boolean as has_queue;

-- name: EmployeesWithOverdueRuns :many
select t.assignee_id from tasks t join worker_leases l on l.account_id = t.assignee_id
where t.status = 'running' and (least(t.deadline, l.fresh_until) < (select service_now()) or (@paused::boolean and t.last_write < 0));
