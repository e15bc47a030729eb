-- name: SaveScreenshot :exec
insert into task_screenshots (task_id, assignee_id, sealed_image) values (@task_id, @assignee_id, @sealed_image)
on conflict (task_id) do update set sealed_image = excluded.sealed_image;

-- name: GetScreenshot :one
select sealed_image from task_screenshots where task_id = @task_id and assignee_id = @assignee_id;

-- name: DeleteScreenshot :exec
delete from task_screenshots where task_id = @task_id and assignee_id = @assignee_id;
