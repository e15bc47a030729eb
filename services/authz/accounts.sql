-- name: InsertAccount :one
insert into accounts (id, username, username_key, display_name, display_key, role, erp_account, erp_key, password_hash)
values (@id, @username, @username_key, @display_name, @display_key, @role, @erp_account, @erp_key, @password_hash)
returning *;

-- name: GetAccount :one
select * from accounts where id = @id;

-- name: LockAccount :one
select * from accounts where id = @id for no key update;

-- name: FindAccount :one
select * from accounts where username_key = @username_key;

-- name: ListAccounts :many
select * from accounts
where id < @before
  and (@username_key::text = '' or username_key = @username_key)
  and (sqlc.narg(ids)::uuid[] is null or id = any (sqlc.narg(ids)::uuid[]))
  and (@search::text = '' or strpos(username_key, @search) > 0 or strpos(erp_key, @search) > 0 or strpos(display_key, @search) > 0)
order by id desc
limit @row_limit;

-- name: SearchSuffixes :many
select account_id from account_suffixes where starts_with(suffix, cut_suffix(@search::text)) order by suffix limit @row_limit;

-- name: HasAccounts :one
select exists (select from accounts);

-- name: HasOtherAdministrator :one
select exists (select from accounts where role = 'admin' and active and id <> @id);

-- name: UpdateAccount :exec
update accounts
set role = @role, active = @active, display_name = @display_name, display_key = @display_key, erp_account = @erp_account, erp_key = @erp_key,
    generation = @generation, ended_at = case when generation <> @generation then clock_timestamp() else ended_at end
where id = @id;

-- name: SetPassword :exec
update accounts
set password_hash = @password_hash, password_reset_at = case when @by_another::boolean then now() end
where id = @id;
