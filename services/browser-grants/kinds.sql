-- name: CardsAllowingKinds :many
select id, kinds from approvals
where session_key = @session_key and decision = 'approve_for_task' and offer = '' and status = 'approved'
  and owner_id = @owner_id and generation = @generation and kinds && @kinds::bytea[];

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
