-- +goose Up

-- Package api lists the reasons, so that a new one needs no migration.
alter table quarantine drop constraint if exists quarantine_reason_check;
