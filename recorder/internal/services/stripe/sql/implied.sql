-- A customer exists from the first row that names it.
select (data ->> 'customer') collate "C" as id, min(created) as created, null::bigint[] as terms, null::jsonb as data
from incoming
where data ? 'customer'
group by 1
