-- name: RoutesVersion :one
select coalesce(sum(revision), 0)::bigint from routes;

-- name: AllRoutes :many
select * from routes order by id desc;

-- name: SaveRoute :one
insert into routes (id, key, definition) values (@id, @key, @definition)
on conflict (key, organization_id) do update
set definition = excluded.definition, revision = routes.revision + 1, updated_at = now()
returning revision, updated_at;

-- name: CountFailure :exec
insert into route_failures (route, revision, step) values (@route, @revision, @step)
on conflict (route, revision, step, organization_id) do update set failures = route_failures.failures + 1;

-- name: RouteFailures :many
select step, failures from route_failures where route = @route and revision = @revision;
