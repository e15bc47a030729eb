-- name: LockOwner :exec
select pg_advisory_xact_lock(hashtextextended(@what::text || (@owner_id::uuid)::text, 0));

-- name: CreateEndpoint :one
insert into endpoints (id, owner_id, generation, slug, token_hash, scope_queues, scope_verbs, webhook_queues, webhook_source_types, webhook_max)
values (@id, @owner_id, @generation, @slug, @token_hash, @scope_queues, @scope_verbs, @webhook_queues, @webhook_source_types, @webhook_max)
returning *;

-- name: ResolveEndpoints :many
select * from endpoints where token_hash = any (@hashes::bytea[]);

-- name: FindEndpoint :one
select * from endpoints where owner_id = @owner_id and (id = @id or slug = @slug) order by state, id desc limit 1;

-- This lock does not block claims, which take a key-share lock. That of LockEndpointsToRevoke does.
-- name: LockActiveEndpoint :one
select * from endpoints where owner_id = @owner_id and id = @id and state = 'active' and generation = @generation for no key update;

-- name: ListEndpoints :many
select * from endpoints
where owner_id = @owner_id and id < @before
    and (@state::text = '' or (@state = 'active') = (state = 'active' and generation = @generation))
order by id desc limit @row_limit;

-- name: ActiveEndpoints :many
select id, slug from endpoints where owner_id = @owner_id and generation = @generation and state = 'active' order by slug;

-- name: GrantedQueues :one
select granted_queues(@owner_id::uuid, @generation::bigint)::text[];

-- name: LockEndpointsToRevoke :many
select id, scope_queues from endpoints
where owner_id = @owner_id and state = 'active' and (id = @id or generation < @generation)
order by id for update;

-- name: RevokeEndpoints :exec
update endpoints set state = 'revoked', revoked_at = now() where owner_id = @owner_id and id = any (@ids::uuid[]);

-- name: WidenEndpoint :exec
update endpoints
set scope_verbs = @scope_verbs, webhook_queues = @webhook_queues, webhook_source_types = @webhook_source_types, webhook_max = @webhook_max
where owner_id = @owner_id and id = @id;

-- name: RecordWidening :exec
insert into endpoint_scope_widenings (id, owner_id, endpoint_id, actor_id, actor, field, before, after)
values (@id, @owner_id, @endpoint_id, @actor_id, @actor, @field, @before, @after);

-- name: ListWidenings :many
select * from endpoint_scope_widenings
where owner_id = @owner_id and endpoint_id = @endpoint_id and id < @before_id
order by id desc limit @row_limit;

-- Scopes only grow and endpoints are never deleted, so this names every queue that can hold a todo.
-- name: OwnerQueues :many
select queue::text,
    bool_or(e.state = 'active' and e.generation = @generation)::boolean as live,
    bool_or(e.state = 'active' and e.generation = @generation and queue = any (e.scope_queues))::boolean as claimable
from endpoints e, unnest(e.scope_queues || e.webhook_queues) as queue
where e.owner_id = @owner_id
group by queue order by queue;
