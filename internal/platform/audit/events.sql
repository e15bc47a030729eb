-- name: RecordEvents :exec
with recorded as (
    insert into audit_events (id, time, actor, type, subject, data, credential_kind, credential_id)
    select unnest(@ids::uuid[]), @time, unnest(@actors::uuid[]), unnest(@types::text[]), unnest(@subjects::text[]), unnest(@data::text[]),
        unnest(@credential_kinds::text[]), unnest(@credential_ids::uuid[])
)
insert into audit_outbox (id, event_ids) values ((@ids::uuid[])[1], @ids::uuid[]);

-- name: ListEvents :many
select * from audit_events
where id < @before and id >= @from_id
  and time between @since::timestamptz and @until::timestamptz
  and (@type::text = '' or type = @type)
  and (sqlc.narg(actor)::uuid is null or actor = sqlc.narg(actor))
order by id desc
limit @row_limit;

-- name: TakeUnrelayed :many
with taken as (
    delete from audit_outbox
    where id = any (array(select id from audit_outbox order by id limit @row_limit for update skip locked))
    returning event_ids
)
select * from audit_events
where id = any (array(select unnest(event_ids) from taken))
order by id;

-- name: TakeTurnToRelay :one
select pg_try_advisory_xact_lock('audit_receipts'::regclass::oid::bigint);

-- name: ReadBacklog :one
select coalesce(sum(cardinality(event_ids)), 0)::bigint as events,
    coalesce((select extract(epoch from now() - time) from audit_events where id = (select id from audit_outbox order by id limit 1)), 0)::float8 as seconds
from audit_outbox;
