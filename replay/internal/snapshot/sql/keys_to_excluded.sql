-- The foreign keys that point at the tables in $1, or at a table that has one as a partition.
select 'foreign key ' || conname, format('alter table %s drop constraint %I', conrelid::regclass, conname)
from pg_constraint
where contype = 'f' and conparentid = 0
  and (confrelid = any ($1::oid[]) or exists (select from pg_partition_tree(confrelid) where relid::oid = any ($1::oid[])))
order by 1
