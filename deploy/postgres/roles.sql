-- Run with psql 15 or later, by a superuser or by an administrator who may create roles and databases.
-- The passwords come from the environment. Running it again completes what is missing, and sets them anew.
\set ON_ERROR_STOP on
\getenv owner OWNER_DATABASE_PASSWORD
\getenv authz AUTHZ_DATABASE_PASSWORD
\getenv scopes SCOPES_DATABASE_PASSWORD
\getenv browser_grants BROWSER_GRANTS_DATABASE_PASSWORD
\getenv agentbus AGENTBUS_DATABASE_PASSWORD
\if :{?owner}
\else
    \warn Set OWNER_DATABASE_PASSWORD, and the same for AUTHZ, SCOPES, BROWSER_GRANTS and AGENTBUS.
\endif

begin;
do $$
declare
    name text;
begin
    if not exists (select from pg_database where datname = 'ambit')
        and not (select rolsuper or rolcreatedb from pg_roles where rolname = current_user) then
        raise '% may not create the database ambit', current_user;
    end if;
    foreach name in array array['ambit', 'ambit_services', 'ambit_authz', 'ambit_scopes', 'ambit_browser_grants', 'ambit_agentbus'] loop
        if to_regrole(name) is null then
            execute format('create role %I', name);
        end if;
    end loop;
    -- Only a superuser may give a database to a role that it does not belong to.
    if not (select rolsuper from pg_roles where rolname = current_user) then
        grant ambit to current_user;
    end if;
end
$$;

alter role ambit login password :'owner';
alter role ambit_authz login password :'authz';
alter role ambit_scopes login password :'scopes';
alter role ambit_browser_grants login password :'browser_grants';
alter role ambit_agentbus login password :'agentbus';

-- The owner migrates and maintains. It can act as each service, and no service as anyone else.
-- It must not inherit from them: their policies would hide every row from its backups.
alter role ambit_services nologin noinherit;
grant ambit_authz, ambit_scopes, ambit_browser_grants, ambit_agentbus to ambit_services;
grant ambit_services to ambit;
commit;

-- This cannot be part of a transaction.
select 'create database ambit owner ambit' where not exists (select from pg_database where datname = 'ambit') \gexec
