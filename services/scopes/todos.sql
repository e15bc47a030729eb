-- name: GetTodos :many
select * from todos where owner_id = @owner_id and id = any (@ids::uuid[]);

-- Each queue and state is one range of an index, so no filter has to pass over history.
-- name: ListTodos :many
select todos.* from todos
where todos.owner_id = @owner_id and todos.id = any (array(
    select newest.id
    from (select unnest(@queues::text[]) as queue) q, (select unnest(@states::text[]) as state) s, lateral (
        select t.id from todos t
        where t.state = any (array[s.state]) and t.queue = q.queue and t.owner_id = @owner_id and t.id < @before
        order by t.state desc, t.id desc limit @row_limit
    ) newest
    order by newest.id desc limit @row_limit
))
order by todos.id desc;

-- name: RequeueTodo :one
update todos set state = 'pending', attempt = 0, due_at = now(), lease_token = null
where owner_id = @owner_id and id = @id and state = 'dead'
returning *;

-- name: DiscardTodo :one
update todos set state = 'discarded', due_at = now(), lease_token = null
where owner_id = @owner_id and id = @id and state in ('pending', 'dead')
returning *;

-- No count goes past the given maximum. Each ORDER BY is there to make the planner choose the right index.
-- name: CountTodos :many
select q.queue::text as queue, ready.todos as ready, coalesce(ready.oldest, now())::timestamptz as oldest_ready,
    (select count(*) from (
        select from todos t where t.owner_id = @owner_id and t.queue = q.queue and t.state = 'pending' and t.due_at > now()
        order by t.due_at limit @most::bigint
    ) counted) as delayed,
    (select count(*) from (
        select from todos t where t.owner_id = @owner_id and t.queue = q.queue and t.state = 'leased' and t.due_at > now()
        order by t.id limit @most::bigint
    ) counted) as leased,
    (select count(*) from (
        select from todos t where t.owner_id = @owner_id and t.queue = q.queue and t.state = 'dead'
        order by t.id limit @most::bigint
    ) counted) as dead
from (select unnest(@queues::text[]) as queue) q, lateral (
    select count(*) as todos, min(counted.due_at) as oldest from (
        select t.due_at from todos t
        where t.owner_id = @owner_id and t.queue = q.queue and t.state in ('pending', 'leased') and t.due_at <= now()
        order by t.due_at limit @most::bigint
    ) counted
) ready;
