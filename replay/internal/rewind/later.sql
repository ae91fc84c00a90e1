-- Counts the rows that some case would see although their time (2) lies after it.
-- $1 holds the cases' moments in rising order, and width_bucket counts those before a time.
-- A row that rewind.created hides by its time of creation (3) is seen only by later cases.
select count(*)
from %[1]s
where width_bucket(%[2]s - interval '1 microsecond', $1::timestamptz[])
    > coalesce(width_bucket(%[3]s - interval '1 microsecond', $1::timestamptz[]), 0)
