-- Rows are changed in the order of their keys, so that two replicas cannot deadlock.
-- name: TallyChanges :one
with taken as (
    delete from task_changes where ctid = any (array(select ctid from task_changes limit @row_limit::bigint)) returning *
), by_route as (
    insert into route_tallies as tally (since, route, status, tasks)
    select date_bin(make_interval(secs => @route_seconds::float8), created_at, 'epoch'), route, status, sum(tasks) from taken group by 1, 2, 3 order by 1, 2, 3
    on conflict (since, route, status, organization_id) do update set tasks = tally.tasks + excluded.tasks
), by_employee as (
    insert into employee_tallies as tally (since, assignee_id, status, tasks)
    select date_bin(make_interval(secs => @employee_seconds::float8), created_at, 'epoch'), assignee_id, status, sum(tasks) from taken group by 1, 2, 3 order by 1, 2, 3
    on conflict (since, assignee_id, status, organization_id) do update set tasks = tally.tasks + excluded.tasks
)
select count(*) from taken;
