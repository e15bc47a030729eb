-- name: CreateScreenshot :exec
insert into approval_screenshots (approval_id, owner_id, image) values (@approval_id, @owner_id, @image);

-- name: GetScreenshot :one
select s.image from approval_screenshots s join approvals a on a.id = s.approval_id
where s.approval_id = @approval_id and s.owner_id = @owner_id
  and (sqlc.narg(holder_id)::uuid is null or a.holder_id = sqlc.narg(holder_id));
