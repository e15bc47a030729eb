-- +goose Up
alter table settings add column locale text not null default '';
