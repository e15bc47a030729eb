-- +goose Up

-- A finished task's waiting_since is when it finished.
create index tasks_with_content on tasks (waiting_since) where status in ('succeeded', 'failed', 'cancelled') and not deleted;
create index tasks_with_picture on tasks (waiting_since) where status in ('succeeded', 'failed', 'cancelled') and has_screenshot;

call admit('tasks', 'retention', 'select', $$status in ('succeeded', 'failed', 'cancelled')$$);
call admit('task_screenshots', 'retention', 'select');
call admit('files', 'retention', 'select');
call admit('task_files', 'retention', 'select');
