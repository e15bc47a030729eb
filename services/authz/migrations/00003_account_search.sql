-- +goose Up

-- SQL cannot fold as Go does, so a stored name gets its exact key when the account next changes.
alter table accounts add column display_key text collate "C" not null default '';
update accounts set display_key = lower(display_name);

-- A search for part of a name is a search for the start of one of its suffixes. Row-level security
-- keeps a trigram index from being used, and lets this plain one be.
create table account_suffixes (
    suffix text collate "C" not null,
    account_id uuid not null,
    organization_id text not null,
    primary key (suffix, account_id, organization_id)
);
call isolate('account_suffixes', 'account_id', 'select, insert, delete');
call admit('account_suffixes', 'directory', 'select');

-- Suffixes are cut short, so that a long name takes room in proportion to its length.
create function cut_suffix(suffix text) returns text language sql immutable return left(suffix, 16);

-- +goose StatementBegin
create function suffixes_of(account accounts) returns setof text language sql immutable begin atomic
    select distinct cut_suffix(substr(name, place))
    from unnest(array[account.username_key, account.erp_key, account.display_key]) name, generate_series(1, length(name)) place;
end;
-- +goose StatementEnd

-- +goose StatementBegin
create function keep_suffixes() returns trigger language plpgsql set search_path from current as $$
begin
    if tg_op = 'UPDATE' then
        delete from account_suffixes where suffix = any (array(select suffixes_of(old))) and account_id = old.id;
    end if;
    insert into account_suffixes select suffixes_of(new), new.id, new.organization_id;
    return null;
end
$$;
-- +goose StatementEnd

create trigger created after insert on accounts for each row execute function keep_suffixes();
create trigger renamed after update on accounts for each row
    when ((old.username_key, old.erp_key, old.display_key) <> (new.username_key, new.erp_key, new.display_key))
    execute function keep_suffixes();

insert into account_suffixes select suffixes_of(accounts), id, organization_id from accounts;
