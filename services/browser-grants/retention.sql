-- A card is kept while its agent may act on it. One that allows kinds of request does so for a whole task, which is over within a day.
-- name: OldCards :many
select a.id, a.owner_id, a.session_key, (
    coalesce(octet_length(a.facts), 0) + coalesce(octet_length(a.details), 0)
    + coalesce((select octet_length(s.image) from approval_screenshots s where s.approval_id = a.id), 0)
)::integer as size
from approvals a
where (a.facts is not null or a.grant_id is null) and a.created_at < now() - make_interval(secs => sqlc.arg(age_seconds)::float8)
    and not a.waiting and (a.not_after is null or a.not_after < now())
    and (a.decision <> 'approve_for_task' or a.offer <> '' or a.created_at < now() - interval '1 day')
order by a.created_at limit @row_limit;

-- name: OldPictures :many
select s.approval_id, s.owner_id, octet_length(s.image)::integer as size
from approval_screenshots s join approvals a on a.id = s.approval_id
where s.created_at < now() - make_interval(secs => sqlc.arg(age_seconds)::float8) and not a.waiting
order by s.created_at limit @row_limit;

-- name: PrunePictures :execrows
with marked as (
    update approvals set picture_pruned = true
    where approvals.id in (select a.id from approvals a where a.id = any (@ids::uuid[]) for update skip locked)
    returning approvals.id
)
delete from approval_screenshots where approval_id in (select marked.id from marked);

-- name: PruneCards :one
with locked as (
    select a.id, a.grant_id from approvals a where a.id = any (@ids::uuid[]) for update skip locked
), emptied as (
    update approvals set facts = null, note = null, details = null where approvals.id in (select locked.id from locked where locked.grant_id is not null)
), pictures as (
    delete from approval_screenshots where approval_id in (select locked.id from locked where locked.grant_id is not null)
), deleted as (
    delete from approvals where approvals.id in (select locked.id from locked where locked.grant_id is null) returning approvals.id
), asked as (
    delete from actions where actions.session_key = any (@session_keys::uuid[]) and actions.approval_id in (select deleted.id from deleted)
)
select count(*) from locked;

-- name: OldGrants :many
select id, owner_id, session_key from task_grants
where created_at < now() - make_interval(secs => sqlc.arg(age_seconds)::float8) and ended_at < now() - make_interval(secs => @age_seconds::float8)
order by created_at limit @row_limit;

-- name: PruneGrants :one
with deleted as (
    delete from task_grants where task_grants.id in (select g.id from task_grants g where g.id = any (@ids::uuid[]) for update skip locked)
    returning task_grants.id, task_grants.approval_id
), uses as (
    delete from actions where actions.session_key = any (@session_keys::uuid[]) and actions.grant_id in (select deleted.id from deleted)
    returning 1
), unlinked as (
    update approvals set grant_id = null where approvals.id in (select deleted.approval_id from deleted)
)
select ((select count(*) from deleted) + (select count(*) from uses))::bigint;

-- name: OldDenials :many
select owner_id, session_key, action_id from actions
where grant_id is null and approval_id is null and created_at < now() - make_interval(secs => sqlc.arg(age_seconds)::float8)
order by created_at limit @row_limit;

-- name: DeleteActions :execrows
delete from actions a
using (select unnest(@session_keys::uuid[]) as session_key, unnest(@action_ids::text[]) as action_id) old
where (a.session_key, a.action_id) = (old.session_key, old.action_id);

-- name: MeasureCards :one
select count(*) as items, coalesce(sum(coalesce(octet_length(facts), 0) + coalesce(octet_length(details), 0)), 0)::bigint as bytes
from approvals where facts is not null or grant_id is null;

-- name: MeasurePictures :one
select count(*) as items, coalesce(sum(octet_length(image)), 0)::bigint as bytes from approval_screenshots;

-- name: MeasureUses :one
select count(*) as items, coalesce(sum(octet_length(facts)), 0)::bigint as bytes from actions where grant_id is not null;

-- name: MeasureDenials :one
select count(*) as items, coalesce(sum(pg_column_size(actions.*)), 0)::bigint as bytes from actions where grant_id is null and approval_id is null;

-- name: CountRecentCards :one
select count(*) as items, coalesce(sum(
    coalesce(octet_length(a.facts), 0) + coalesce(octet_length(a.details), 0) + sqlc.arg(overhead)::bigint
    + coalesce((select octet_length(s.image) from approval_screenshots s where s.approval_id = a.id), 0)
), 0)::bigint as bytes
from approvals a where a.owner_id = @owner_id and a.id > @since_id and a.created_at > now() - interval '24 hours';
