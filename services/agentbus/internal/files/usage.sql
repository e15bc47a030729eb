-- name: MeasureFiles :one
select count(*) as items, coalesce(sum(size), 0)::bigint as bytes from files;
