-- +goose Up

-- These rows are found by key, so the planner needs little of these columns. Sorting their samples took a sixth
-- of the database's time while grants were spent.
alter table actions
    alter action_id set statistics 0, alter digest set statistics 0, alter facts set statistics 0, alter typed_characters set statistics 0,
    alter created_at set statistics 0, alter approval_id set statistics 0, alter session_key set statistics 10, alter id set statistics 10,
    alter owner_id set statistics 10, alter grant_id set statistics 10, alter organization_id set statistics 10;
alter table audit_events alter subject set statistics 0, alter data set statistics 0;
alter table audit_outbox alter event_ids set statistics 0;
