-- +goose Up

create table files (
    id uuid not null,
    organization_id text not null default organization(),
    owner_id uuid not null,
    -- The one channel that may give the file to a task: the one that uploaded it, or whose task downloaded it.
    channel_id uuid,
    sealed_name bytea not null,
    size bigint not null default 0,
    parts integer not null default 0,
    -- False until its last part has arrived.
    whole boolean not null default false,
    -- Null while a task has it.
    expires_at timestamptz,
    primary key (id, organization_id)
);
create index files_by_owner on files (owner_id);
create index files_expiring on files (expires_at) where expires_at is not null;
call isolate('files', 'owner_id', 'select, insert, update (size, parts, whole, expires_at), delete');
call admit('files', 'sweep', 'select', 'expires_at is not null');

create table file_parts (
    file_id uuid not null,
    part integer not null,
    organization_id text not null default organization(),
    owner_id uuid not null,
    sealed_bytes bytea not null,
    primary key (file_id, part, organization_id),
    foreign key (file_id, organization_id) references files on delete cascade
);
-- Sealed bytes do not compress, so PostgreSQL need not try.
alter table file_parts alter column sealed_bytes set storage external;
call isolate('file_parts', 'owner_id', 'select, insert');

-- Several tasks may be given one file. It is erased with the last of them.
create table task_files (
    task_id uuid not null references tasks,
    file_id uuid not null,
    organization_id text not null default organization(),
    owner_id uuid not null,
    primary key (task_id, file_id, organization_id),
    foreign key (file_id, organization_id) references files
);
create index task_files_by_file on task_files (file_id);
call isolate('task_files', 'owner_id', 'select, insert, delete');
