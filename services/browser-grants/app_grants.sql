-- name: AddGrantableOrigins :exec
insert into grantable_origins (origin) select unnest(@origins::text[]) on conflict do nothing;

-- name: KeepGrantableOrigins :exec
delete from grantable_origins where origin <> all (@origins::text[]);

-- name: LockGrantableOrigin :many
select origin from grantable_origins where origin = @origin for share;

-- name: OwnersWithOtherAppGrants :many
select distinct owner_id from task_grants where end_reason = '' and entry like '%/' and entry <> all (@entries::text[]);
