-- name: RegisterAppKey :exec
insert into app_keys (id, key) values (@id, @key) on conflict do nothing;

-- name: ForgetAppKey :exec
delete from app_keys where key = @key;

-- name: ListAppAccounts :many
-- A row for each app, whether or not an account was set there.
select k.id, k.key, coalesce(p.name, '')::text as name, a.erp_account
from accounts a cross join app_keys k
left join app_accounts p on p.app = k.key and p.account_id = a.id
where a.id = @account_id and k.id < @before and (sqlc.narg(only_key)::text is null or k.key = sqlc.narg(only_key))
order by k.id desc limit @row_limit;

-- name: SetAppAccount :exec
insert into app_accounts (account_id, app, name, name_key) values (@account_id, @app, @name, @name_key)
on conflict (account_id, app, organization_id) do update set name = excluded.name, name_key = excluded.name_key;

-- name: ClearAppAccount :exec
delete from app_accounts where account_id = @account_id and app = @app;

-- name: LockAppAccounts :exec
select pg_advisory_xact_lock('app_accounts'::regclass::oid::bigint);

-- name: FindSharedAppAccount :one
-- An app in which a name that was set for one employee is another's by default, where this account is either of them.
select shared.app from (
    select p.app, a.id from app_accounts p join accounts a on a.erp_key = p.name_key and a.erp_key <> '' where p.account_id = @account_id
    union all
    select p.app, a.id from accounts a join app_accounts p on p.name_key = a.erp_key where a.id = @account_id
) shared
where not exists (select from app_accounts own where own.account_id = shared.id and own.app = shared.app)
limit 1;

-- name: ReadAppsAndRoutes :many
-- A row with no name is a granted route.
select p.account_id, p.app as key, p.name from app_accounts p where p.account_id = any(@for_apps::uuid[])
union all
select g.account_id, g.key, '' from route_grants g where g.account_id = any(@for_routes::uuid[]);
