-- +goose Up

call admit('batches', 'retention', 'select', $$status in ('finished', 'cancelled')$$);

create index standing_consents_ended on standing_consents (ended_at) where status <> 'active';
call admit('standing_consents', 'retention', 'select', $$status <> 'active'$$);
-- +goose StatementBegin
do $$ begin execute format('grant delete on standing_consents to %I', service_role()); end $$;
-- +goose StatementEnd
