-- +goose Up

-- How often something about an account has changed. What was agreed to under one count
-- is void under the next, even if the change has been undone since.
create table account_changes (
    organization_id text not null default organization(),
    account_id uuid not null,
    subject text collate "C" not null,
    changes bigint not null default 1,
    primary key (account_id, subject, organization_id),
    foreign key (account_id, organization_id) references accounts
);
call isolate('account_changes', 'account_id', 'select, insert, update');
call admit('account_changes', 'directory', 'select');
