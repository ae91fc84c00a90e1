-- An id that stands for two different rows, and a column in which they differ.
with repeated as (
    select id from incoming group by id having count(*) > 1
), versions as (
    select distinct id, data from incoming join repeated using (id)
)
select id, key
from versions as one
join versions as other using (id)
cross join jsonb_each(one.data)
where value is distinct from other.data -> key
order by id, key
limit 1;
