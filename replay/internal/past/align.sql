-- $1 holds the cases' moments, oldest first, and $2 each table's columns of time.
with opening as (
    -- For each moment, the first commit soon after it that wrote it into a row.
    select stamp.moment, min(c.at) as committed
    from replaydiff_past.changes c
    cross join jsonb_each_text(c.new) as written
    cross join lateral (
        select case when $2::jsonb -> c."table" ? written.key then written.value::timestamptz end
    ) as stamp (moment)
    where c.source = 'recorded' and c.until is null and (c.op = 'insert' or c.old ? written.key)
      and c.at <= ($1::timestamptz[])[width_bucket(c.at, $1::timestamptz[])] + interval '1 minute'
      and stamp.moment in (select unnest($1::timestamptz[]))
    group by stamp.moment
    having min(c.at) <= stamp.moment + interval '1 minute'
), spans as materialized (
    select array_agg(moment order by moment) as moments, array_agg(reach order by moment) as ends
    from (select moment, max(committed) over (order by moment) as reach from opening) as reaching
)
update replaydiff_past.changes c
set at = moments[width_bucket(c.at - interval '1 microsecond', ends) + 1]
from spans
where c.source = 'recorded' and c.until is null and c.at > moments[width_bucket(c.at - interval '1 microsecond', ends) + 1]
