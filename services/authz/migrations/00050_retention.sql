-- +goose Up

-- A kind of data that has no row here is kept for its default time.
create table retention (
    organization_id text not null default organization(),
    kind text not null,
    -- Null is for ever.
    days integer check (days >= 0),
    primary key (kind, organization_id)
);
call isolate('retention', null, 'select, insert, update');

-- An upgrade deletes nothing: a deployment that is already in use goes on keeping what it kept.
insert into retention (organization_id, kind)
select distinct organization_id, kind
from accounts, unnest(array['tasks', 'pictures', 'files', 'cards', 'uses', 'delivery_marks']) as kind;
