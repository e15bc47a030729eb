-- name: EnsureSettings :exec
insert into settings (paused) values (false) on conflict do nothing;

-- name: GetSettings :one
select * from settings;

-- name: LockSettings :one
select * from settings for update;

-- name: UpdateSettings :exec
update settings set organization_name = @organization_name, time_zone = @time_zone, language = @language, locale = @locale, paused = @paused;
