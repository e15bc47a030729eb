-- PostgreSQL plans a batched statement once, perhaps while its tables are empty and reading a
-- whole index looks cheap. Two odd spellings here force a look-up by key instead:
--   = any (array[x])  in a join, so that the planner cannot use an index's order
--   state || ''       so that it cannot use a partial index on state

-- Leases todos to a batch of claims. Each todo that is asked for has a numbered slot: see groupByQueue.
-- A lease that has ended makes its todo ready again without any write.
-- Promise 1 rests on the endpoint's lock: a revocation releases the endpoint's leases, and no claim may add one after that.
-- A todo that was locked but not leased is returned too, with attempt 0.
-- name: LeaseTodos :many
with active as (
    select e.id from endpoints e where e.id = any (@endpoint_ids::uuid[]) and e.state || '' = 'active' for key share skip locked
), offered as (
    select ready.id, ready.owner_id, claim.place,
        row_number() over slots = 1 or sum(ready.size) over slots <= @max_bytes::integer as fits,
        array_position(array(select active.id from active), (@endpoint_ids::uuid[])[claim.place]) is not null as allowed
    from (
        select unnest(@owner_ids::uuid[]) as owner_id, unnest(@queues::text[]) as queue,
            unnest(@queue_starts::integer[]) as start, unnest(@counts::integer[]) as count
    ) wanted, lateral (
        select locked.id, locked.owner_id, locked.size, wanted.start + row_number() over ()::integer - 1 as slot from (
            select t.id, t.owner_id, t.size from todos t
            where t.owner_id = wanted.owner_id and t.queue = wanted.queue and t.state in ('pending', 'leased')
                and t.due_at <= statement_timestamp() and t.attempt < @max_attempts::integer
            order by t.due_at, t.id limit wanted.count
            for update skip locked
        ) locked
    ) ready, lateral (select width_bucket(ready.slot, @claim_starts::integer[]) as place) claim
    window slots as (order by ready.slot rows unbounded preceding)
), leased as (
    update todos t
    set state = 'leased', attempt = t.attempt + 1, endpoint_id = (@endpoint_ids::uuid[])[offered.place], lease_token = gen_random_uuid(),
        lease_seconds = (@lease_seconds::integer[])[offered.place], settled_by = '',
        due_at = clock_timestamp() + make_interval(secs => (@lease_seconds::integer[])[offered.place])
    from offered
    where t.id = any (array[offered.id]) and t.owner_id = offered.owner_id and offered.fits and offered.allowed
    returning offered.place, t.id, t.webhook_id, t.lease_token, t.attempt, t.due_at, t.event
)
select (leased.place - 1)::integer as place, true as fits, leased.id, leased.lease_token::uuid as lease_token, leased.attempt, leased.due_at, leased.event,
    d.format, d.payload
from leased, lateral (
    select format, payload from deliveries where deliveries.webhook_id = leased.webhook_id and deliveries.id = leased.id offset 0
) d
union all
select offered.place - 1, offered.fits, offered.id, offered.id, 0, now(), '', '', null from offered where not (offered.fits and offered.allowed);

-- Completes, fails, releases or extends each lease that is still held. Seconds of -1 mean the verb's usual wait.
-- name: UpdateLeases :many
update todos t
set state = case when s.verb = 'fail' and t.attempt >= @max_attempts::integer then 'dead' else s.state end,
    attempt = t.attempt - (s.verb = 'release')::integer,
    due_at = clock_timestamp() + make_interval(secs => case
        when s.verb = 'fail' and t.attempt >= @max_attempts::integer then 0
        when s.seconds >= 0 then s.seconds
        when s.verb = 'heartbeat' then t.lease_seconds
        else sqlc.arg(first_backoff_seconds)::float8 * power(4, t.attempt - 1)
    end),
    note = case when s.verb in ('complete', 'fail') then s.note else t.note end,
    settled_by = case when s.verb = 'heartbeat' then '' else s.verb end
from (
    select unnest(@owner_ids::uuid[]) as owner_id, unnest(@ids::uuid[]) as id, unnest(@endpoint_ids::uuid[]) as endpoint_id,
        unnest(@lease_tokens::uuid[]) as lease_token, unnest(@verbs::text[]) as verb, unnest(@states::text[]) as state,
        unnest(@seconds::integer[]) as seconds, unnest(@notes::bytea[]) as note, generate_subscripts(@ids::uuid[], 1) - 1 as place
) s
where t.id = any (array[s.id]) and t.owner_id = s.owner_id
    and t.endpoint_id = s.endpoint_id and t.lease_token = s.lease_token and t.state || '' = 'leased'
returning s.place::integer as place, t.queue, t.state, t.attempt, t.due_at;

-- name: ReleaseLeases :exec
update todos set state = 'pending', attempt = attempt - 1, due_at = now(), lease_token = null
where owner_id = @owner_id and state = 'leased' and queue = any (@queues::text[]) and endpoint_id = any (@endpoint_ids::uuid[]);

-- name: OwnersOfExpiredLastAttempts :many
select distinct owner_id from todos where state = 'leased' and attempt >= @max_attempts::integer and due_at <= now();

-- name: DeadLetterExpired :exec
update todos set state = 'dead'
where state = 'leased' and attempt >= @max_attempts::integer and due_at <= now() and array_position(@owner_ids::uuid[], owner_id) is not null;

-- name: QueuesWithReadyTodos :many
select awaited.owner_id::uuid as owner_id, awaited.queue::text as queue
from (select unnest(@owner_ids::uuid[]) as owner_id, unnest(@queues::text[]) as queue) awaited, lateral (
    select 1 from todos t
    where t.owner_id = awaited.owner_id and t.queue = awaited.queue and t.state in ('pending', 'leased')
        and t.due_at <= now() and t.attempt < @max_attempts::integer
    order by t.due_at desc limit 1
) ready;
