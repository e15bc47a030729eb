-- name: LockDataKeys :exec
select pg_advisory_xact_lock('data_keys'::regclass::oid::bigint);

-- name: ListDataKeys :many
select id, wrapped from data_keys order by id;

-- name: PutDataKey :exec
insert into data_keys (id, wrapped) values (@id, @wrapped)
on conflict (organization_id, id) do update set wrapped = excluded.wrapped;

-- name: StoredOrganization :one
select coalesce(stored_organization(), '')::text;
