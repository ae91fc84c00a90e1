-- Lists those of the tables $1, and of their partitions, that may be small but for their dead rows.
select string_agg(oid::regclass::text, ', ')
from pg_catalog.pg_class
where relkind = 'r' and (oid = any ($1) or pg_partition_root(oid) = any ($1)) and pg_total_relation_size(oid) < 32 * 1024 * 1024
