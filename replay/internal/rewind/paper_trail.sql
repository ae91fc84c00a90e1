-- PaperTrail dates a version by its row's updated_at, which update_columns leaves alone. Only the order
-- of the versions then says when it was written. The arguments are the trail, and the SQL for its time.
(
    select q.*,
           case when repeats_date then reached else dated end as not_before,
           -- It is empty for a version that has a date of its own.
           case when repeats_date or is_update and dated < reached - interval '1 minute' then
               coalesce(first_value(reached) over (order by reached groups between 1 following and 1 following), 'infinity')
           end as not_after
    from (
        select q.*, %[2]s as dated, q.op::text = 'update' as is_update,
               q.op::text = 'update' and %[2]s = lag(%[2]s) over (partition by q."table"::text, q.key::text order by q.seq) as repeats_date,
               greatest(%[2]s, max(%[2]s) filter (where %[2]s <= pg_catalog.now()) over (order by q.seq)) as reached
        from %[1]s
    ) q
) q
