-- +goose Up

-- A card that a grant came from stays, emptied, for as long as the grant does.
create index approvals_by_age on approvals (created_at) where facts is not null or grant_id is null;
create index task_grants_by_age on task_grants (created_at);
-- Deleting a card checks that no grant refers to it.
create index task_grants_by_approval on task_grants (approval_id);
create index actions_denied_by_age on actions (created_at) where grant_id is null and approval_id is null;

alter table approvals add column picture_pruned boolean not null default false;
alter table approval_screenshots add column created_at timestamptz not null default now();
create index approval_screenshots_by_age on approval_screenshots (created_at);

call admit('approval_screenshots', 'retention', 'select');
call admit('approvals', 'retention', 'select');
call admit('task_grants', 'retention', 'select');
call admit('actions', 'retention', 'select');
-- +goose StatementBegin
do $$ begin execute format('grant delete on approvals, task_grants, actions to %I', service_role()); end $$;
-- +goose StatementEnd

-- A use is the record of what a grant was spent on, so a fault elsewhere in the service must not be able to delete one.
-- +goose StatementBegin
create function require_retention() returns trigger language plpgsql as $$
begin
    if current_setting('ambit.purpose', true) is distinct from 'retention'
        and not (select pg_has_role(relowner, 'usage') from pg_class where oid = tg_relid) then
        raise insufficient_privilege using message = format('only retention deletes from %I', tg_table_name);
    end if;
    return null;
end
$$;
-- +goose StatementEnd
create trigger only_retention_deletes before delete on actions execute function require_retention();
create trigger only_retention_deletes before delete on task_grants execute function require_retention();
create trigger only_retention_deletes before delete on approvals execute function require_retention();
