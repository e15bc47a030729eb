-- +goose Up

-- The apps that agentbus has, as route_keys has its routes.
create table app_keys (
    id uuid not null,
    organization_id text not null default organization(),
    key text collate "C" not null,
    primary key (key, organization_id)
);
call isolate('app_keys', null, 'select, insert, delete');

-- What an employee is called in an app, where that was set. Elsewhere it is their erp_account.
create table app_accounts (
    organization_id text not null default organization(),
    account_id uuid not null,
    app text collate "C" not null,
    name text not null,
    name_key text collate "C" not null,
    primary key (account_id, app, organization_id),
    constraint app_accounts_name unique (name_key, app, organization_id),
    foreign key (account_id, organization_id) references accounts,
    foreign key (app, organization_id) references app_keys on delete cascade
);
call isolate('app_accounts', 'account_id', 'select, insert, update, delete');
call admit('app_accounts', 'directory', 'select');
