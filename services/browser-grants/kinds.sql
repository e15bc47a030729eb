-- name: CardsAllowingKinds :many
-- An employee who revokes the run's grant takes back the kinds too.
select a.id, a.kinds from approvals a
where a.session_key = @session_key and a.decision = 'approve_for_task' and a.offer = '' and a.status = 'approved'
  and a.owner_id = @owner_id and a.generation = @generation and a.kinds && @kinds::bytea[]
  and not exists (
    select from task_grants g where g.session_key = a.session_key and g.end_reason = 'revoked' and g.ended_at >= a.resolved_at
  );

-- name: SuggestRule :one
insert into suggested_rules (id, key, origin, method, path, field, pattern)
values (@id, @key, @origin, @method, @path, @field, @pattern)
on conflict (key, organization_id) do update set times = suggested_rules.times + 1
returning id;

-- name: TrimSuggestedRules :exec
delete from suggested_rules where id in (select id from suggested_rules order by id desc offset @kept);

-- name: ListSuggestedRules :many
select * from suggested_rules where id < @before order by id desc limit @row_limit;

-- name: DeleteSuggestedRule :one
delete from suggested_rules where id = @id returning id;
