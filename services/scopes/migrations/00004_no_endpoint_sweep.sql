-- +goose Up

-- No sweep reads endpoints, so none may.
drop policy sweep_select on endpoints;
