-- The application's tables, in the shape of sourceTable, by name. An extension's own are left to pg_dump.
select c.oid, n.nspname::text, c.relname::text, format('%I.%I', n.nspname, c.relname), root.oid::regclass::text,
       -- A standby cannot read an unlogged table.
       c.relkind = 'r' and (c.relpersistence = 'p' or not pg_is_in_recovery()),
       exists (
           select from pg_partition_ancestors(c.oid) join pg_partitioned_table on partrelid = relid where partstrat = 'h'
       ),
       (
           select coalesce(string_agg(quote_ident(attname), ', ' order by attnum), '')
           from pg_attribute
           where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = ''
       )
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
cross join lateral (select coalesce(pg_partition_root(c.oid), c.oid)) as root (oid)
where c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
  and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
order by 2, 3
