-- name: InsertRows :exec
with given as (
    select unnest(@numbers::int[]) as number, unnest(@digests::bytea[]) as digest, unnest(@sealed_values::bytea[]) as sealed_values
)
insert into batch_rows (batch_id, owner_id, number, invalid, repeats, digest, sealed_values)
select @batch_id, @owner_id, number, digest = '', false, digest, sealed_values from given;

-- name: MarkRepeats :execrows
-- A row repeats one of another batch unless that one is known to have changed nothing, and never will.
-- "offset 0" makes each digest one look-up in its index: new rows have no statistics, and any other plan reads them all each time.
update batch_rows own set repeats = true
where own.batch_id = @batch_id and own.owner_id = @owner_id and not own.repeats and own.number = any(array(
    select unnest(d.numbers) from (
        select g.digest, array_agg(g.number) as numbers from batch_rows g where g.batch_id = @batch_id and not g.invalid group by g.digest
    ) d cross join lateral (
        select from (select o.batch_id, o.number, o.owner_id from batch_rows o where o.digest = d.digest and not o.invalid offset 0) r
        join batches b on b.id = r.batch_id
        left join tasks t on t.batch_id = r.batch_id and t.batch_row = r.number
        where r.owner_id = @owner_id and r.batch_id <> @batch_id and case
            when t.id is not null then t.ever_wrote or t.status not in ('failed', 'cancelled')
            else b.status in ('running', 'paused') or b.reason = 'backup_restored' end
        limit 1
    ) earlier
));

-- name: ReadRows :many
-- The rows are cut off here, one past the page's size, so that large ones are never all read.
with page as (
    select r.number, r.repeats, r.sealed_values, t.id as task_id, t.number as task_number, t.sealed_report, s.status,
        coalesce(octet_length(r.sealed_values), 0) + coalesce(octet_length(t.sealed_report), 0) + 100 as size
    from batch_rows r
    left join tasks t on t.batch_id = r.batch_id and t.batch_row = r.number and t.batch_id = @batch_id::uuid and t.batch_row >= @from_row::int
    cross join lateral (select coalesce(t.status, case
        when r.invalid then 'invalid' when r.repeats and @skip_repeats::boolean then 'skipped' else @unstarted::text end)::text as status) s
    where r.batch_id = @batch_id and r.owner_id = @owner_id and r.number >= @from_row and s.status = any(@statuses::text[])
    order by r.number limit @row_limit
), sized as (
    select *, coalesce(sum(size) over (order by number rows between unbounded preceding and 1 preceding), 0)::bigint as bytes_before,
        coalesce(lag(size) over (order by number), 0) as size_before
    from page
)
select number, repeats, sealed_values, task_id, task_number, sealed_report, status, bytes_before from sized
where bytes_before - size_before < @most_bytes::bigint order by number;

-- name: CountTasks :many
select batch_id::uuid as batch_id, status, count(*)::int as tasks from tasks
where batch_id = any(@batches::uuid[]) and batch_row is not null and assignee_id = @owner_id group by batch_id, status;

-- name: LatestTasks :many
-- The task of the current row, and any other that the employee has resumed.
select t.status, t.cause from tasks t where t.batch_id = @batch_id::uuid and t.batch_row = @current_row::int and t.assignee_id = @owner_id
union all
select t.status, t.cause from tasks t
where t.batch_id = @batch_id::uuid and t.batch_row is not null and t.assignee_id = @owner_id and t.status in ('queued', 'running');

-- name: NextRow :many
select r.number, r.sealed_values from batch_rows r
where r.batch_id = @batch_id and r.owner_id = @owner_id and r.number > @after
    and not r.invalid and not (r.repeats and @skip_repeats::boolean) and r.sealed_values is not null
    and (select true from tasks t where t.batch_id = r.batch_id and t.batch_row = r.number limit 1) is null
order by r.number limit 1;
