-- What every service's schema gets later is numbered from 10001, apart from the services' own migrations.

-- +goose Up

-- Row-level security hides another organization's rows, so a changed id would look like an empty deployment.
create function stored_organization() returns text language sql stable security definer
return (select min(organization_id) from data_keys);
