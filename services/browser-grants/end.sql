-- name: WaitingApprovals :many
select * from approvals where owner_id = @owner_id and waiting order by id;

-- name: HasStale :one
select (
    exists (select from task_grants g where g.owner_id = @owner_id and g.end_reason = '' and (g.expires_at <= now() or g.generation < @generation))
    or exists (select from approvals a where a.owner_id = @owner_id and a.waiting and (a.expires_at <= now() or a.generation < @generation))
)::boolean;

-- name: OwnersWithExpired :many
select g.owner_id from task_grants g where g.end_reason = '' and g.expires_at <= now()
union
select a.owner_id from approvals a where a.waiting and a.expires_at <= now();

-- name: EraseTask :exec
with cards as (
    update approvals a set facts = null, note = null, details = null, kinds = '{}' where a.holder_id = @task_id and a.owner_id = @owner_id
    returning a.id, a.session_key
), pictures as (
    delete from approval_screenshots s where s.approval_id in (select cards.id from cards) and s.owner_id = @owner_id
)
update actions set facts = null
where actions.session_key in (select cards.session_key from cards) and actions.owner_id = @owner_id and actions.facts is not null;
