-- name: CredentialsToDisconnect :many
select id, account_id, (clock_timestamp() - revoked_at > make_interval(secs => @settle_seconds::float8))::boolean as settled
from worker_credentials where revoked_at is not null and not disconnected order by revoked_at desc limit 100;

-- name: MarkDisconnected :exec
update worker_credentials set disconnected = true where id = any(@ids::uuid[]) and account_id = any(@owners::uuid[]);
