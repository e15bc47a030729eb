-- name: CountChange :exec
insert into account_changes (account_id, subject) values (@account_id, @subject)
on conflict (account_id, subject, organization_id) do update set changes = account_changes.changes + 1;

-- name: ReadChanges :many
select account_id, subject, changes from account_changes where account_id = any(@accounts::uuid[]);
