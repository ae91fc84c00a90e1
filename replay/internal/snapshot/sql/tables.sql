-- The application's tables, in the shape of sourceTable, by name. An extension's own are left to pg_dump.
-- The source may be older than pg_partition_root and generated columns.
select c.oid, n.nspname::text, c.relname::text, format('%I.%I', n.nspname, c.relname), tree.root,
       -- A standby cannot read an unlogged table.
       c.relkind = 'r' and (c.relpersistence = 'p' or not pg_is_in_recovery()),
       tree.hashed,
       (
           select coalesce(string_agg(quote_ident(attname), ', ' order by attnum), '')
           from pg_attribute a
           where attrelid = c.oid and attnum > 0 and not attisdropped and coalesce(to_jsonb(a) ->> 'attgenerated', '') = ''
       )
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
cross join lateral (
    with recursive above (oid, height) as (
        select c.oid, 0
        union all
        select inhparent, height + 1 from above join pg_inherits on inhrelid = above.oid join pg_partitioned_table on partrelid = inhparent
    )
    select (select oid::regclass::text from above order by height desc limit 1),
           exists (select from above join pg_partitioned_table on partrelid = above.oid where partstrat = 'h')
) as tree (root, hashed)
where c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
  and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
order by 2, 3
