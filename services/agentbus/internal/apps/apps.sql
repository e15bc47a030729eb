-- name: AppsVersion :one
select apps_version()::bigint;

-- name: AllApps :many
select * from apps order by id desc;

-- name: LockApps :exec
select pg_advisory_xact_lock('apps'::regclass::oid::bigint);

-- name: SaveApp :one
insert into apps (id, key, definition, origins) values (@id, @key, @definition, @origins)
on conflict (key, organization_id) do update
set definition = excluded.definition, origins = excluded.origins, revision = apps.revision + 1, updated_at = now()
returning revision, updated_at;

-- name: DeleteApp :execrows
update apps set definition = null, origins = '{}', revision = revision + 1, updated_at = now()
where key = @key and definition is not null;
