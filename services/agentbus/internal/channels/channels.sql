-- name: CreateChannel :one
insert into channels (id, name, account_id, enabled) values (@id, @name, @account_id, @enabled) returning *;

-- name: ListChannels :many
select * from channels
where id < @before and (sqlc.narg(owner)::uuid is null or account_id = sqlc.narg(owner))
order by id desc limit @row_limit;

-- name: GetChannel :one
select * from channels where id = @id and (sqlc.narg(owner)::uuid is null or account_id = sqlc.narg(owner));

-- name: LockChannel :one
select * from channels where id = @id for update;

-- name: UpdateChannel :exec
update channels set name = @name, account_id = @account_id, enabled = @enabled, token_hash = @token_hash,
    binding = binding + (account_id is distinct from @account_id)::int
where id = @id;

-- name: SetChannelToken :one
update channels set token_hash = @token_hash, token_generation = @generation
where id = @id and account_id = @owner::uuid returning id;

-- name: ChannelsByToken :many
select * from channels where token_hash = any(@hashes::bytea[]);

-- name: ListLiveTokens :many
select id, name, account_id::uuid as account_id, token_generation from channels where token_hash is not null order by id;
