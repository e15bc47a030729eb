-- +goose Up

-- The dashboard counts finished tasks from tallies. A task that finishes, or is resumed, only
-- appends a change, so that no two wait for one row; a sweep adds the changes to the tallies.
create table task_changes (
    created_at timestamptz not null,
    assignee_id uuid not null,
    tasks integer not null,
    route text collate "C" not null,
    status text collate "C" not null,
    organization_id text not null
);
call isolate('task_changes', 'assignee_id', 'select, insert, delete');
call admit('task_changes', 'dashboard', 'select');
call admit('task_changes', 'tally', 'all');

-- By the quarter of an hour in which the tasks arrived, since every time zone's days begin on one.
create table route_tallies (
    since timestamptz not null,
    tasks integer not null,
    route text collate "C" not null,
    status text collate "C" not null,
    organization_id text not null default organization(),
    primary key (since, route, status, organization_id)
);
call isolate('route_tallies', '', 'select, insert, update');
call admit('route_tallies', 'dashboard', 'select');
call admit('route_tallies', 'tally', 'all');

-- By the day in UTC. A report counts the hours at its two ends from the tasks.
create table employee_tallies (
    since timestamptz not null,
    assignee_id uuid not null,
    tasks integer not null,
    status text collate "C" not null,
    organization_id text not null default organization(),
    primary key (since, assignee_id, status, organization_id)
);
call isolate('employee_tallies', '', 'select, insert, update');
call admit('employee_tallies', 'dashboard', 'select');
call admit('employee_tallies', 'tally', 'all');

create function is_tallied(status text) returns boolean language sql immutable return status in ('succeeded', 'failed', 'cancelled');

-- +goose StatementBegin
create function note_change() returns trigger language plpgsql set search_path from current as $$
begin
    if is_tallied(old.status) then
        insert into task_changes values (old.created_at, old.assignee_id, -1, old.route, old.status, old.organization_id);
    end if;
    if is_tallied(new.status) then
        insert into task_changes values (new.created_at, new.assignee_id, 1, new.route, new.status, new.organization_id);
    end if;
    return null;
end
$$;
-- +goose StatementEnd

create trigger added after insert on tasks for each row when (is_tallied(new.status)) execute function note_change();
create trigger removed after delete on tasks for each row when (is_tallied(old.status)) execute function note_change();
create trigger moved after update on tasks for each row
    when ((is_tallied(old.status) or is_tallied(new.status))
        and (old.status, old.created_at, old.assignee_id, old.route) <> (new.status, new.created_at, new.assignee_id, new.route))
    execute function note_change();

insert into task_changes select created_at, assignee_id, 1, route, status, organization_id from tasks where is_tallied(status);

-- What must be added to the tallies of the inner period to count every task of the outer one.
-- The unfinished statuses are spelled as the partial indexes that hold them are.
-- +goose StatementBegin
create function untallied(since timestamptz, inner_since timestamptz, inner_until timestamptz, until timestamptz)
returns setof task_changes language sql stable begin atomic
    select created_at, assignee_id, 1, route, status, organization_id from tasks where created_at >= since and created_at < inner_since
    union all
    select created_at, assignee_id, 1, route, status, organization_id from tasks where created_at >= inner_until and created_at < until
    union all
    select created_at, assignee_id, 1, route, status, organization_id from tasks
    where created_at >= inner_since and created_at < inner_until
        and (status in ('awaiting_confirmation', 'queued', 'blocked', 'outcome_unknown') or status = 'running')
    union all
    select * from task_changes where created_at >= inner_since and created_at < inner_until;
end;
-- +goose StatementEnd
