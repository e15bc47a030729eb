-- name: NoteRunEnded :exec
insert into ended_runs (task_id, attempt, assignee_id) values (@task_id, @attempt, @assignee_id) on conflict do nothing;

-- name: EndedRuns :many
select task_id, attempt, assignee_id from ended_runs limit @row_limit;

-- name: ForgetEndedRun :exec
delete from ended_runs where task_id = @task_id and attempt = @attempt and assignee_id = @assignee_id;
