-- The size of the tables whose rows are copied, with their indexes. $1 holds those that are not.
select coalesce(sum(pg_total_relation_size(oid)), 0)::bigint
from pg_class
where relkind = 'r' and relpersistence <> 't' and oid <> all ($1::oid[])
  and relnamespace not in ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
