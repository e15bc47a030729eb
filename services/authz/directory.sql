-- A lateral look-up with a limit cannot be reordered, so no statistics can turn it into a scan of all accounts.

-- name: ResolveTokens :many
select q.place::int as place, c.id as credential_id, c.personal, c.name, c.permissions,
       a.id, a.username, a.display_name, a.role, a.erp_account, a.generation,
       (select paused from settings)::boolean as paused
from unnest(@hashes::bytea[]) with ordinality as q (hash, place)
cross join lateral (select * from credentials where credentials.hash = q.hash limit 1) c
cross join lateral (select * from accounts where accounts.id = c.account_id limit 1) a
where a.active and c.expires_at > now();

-- name: ReadAccountStates :many
select q.place::int as place, a.id, a.username, a.display_name, a.role, a.active, a.erp_account, a.generation,
       (q.route <> '' and (select true from route_grants g where g.account_id = a.id and g.key = q.route) is not null)::boolean as granted,
       (select paused from settings)::boolean as paused
from (
    select generate_subscripts(@ids::uuid[], 1) as place, unnest(@ids::uuid[]) as id,
           unnest(@username_keys::text[]) as username_key, unnest(@routes::text[]) as route
) q
cross join lateral (
    select * from accounts
    where accounts.id = case when q.username_key = '' then q.id else (select n.id from accounts n where n.username_key = q.username_key) end
    limit 1
) a;

-- name: ListDeactivations :many
select id, generation, ended_at from accounts
where (ended_at, id) > (@after_time::timestamptz, @after_id::uuid)
order by ended_at, id
limit 500;
