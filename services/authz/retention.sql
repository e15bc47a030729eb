-- name: ListRetention :many
select kind, days from retention;

-- name: SaveRetention :exec
insert into retention (kind, days) values (@kind, @days)
on conflict (kind, organization_id) do update set days = excluded.days;
