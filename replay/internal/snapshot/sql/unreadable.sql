-- The tables and sequences that this login is denied, or of which it sees only some rows.
select c.oid, concat(nullif(n.nspname, 'public') || '.', c.relname), c.oid::regclass::text, not access.granted, coalesce(e.extname::text, '')
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
left join pg_depend d on d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e'
left join pg_extension e on e.oid = d.refobjid
cross join lateral (select has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')) as access (granted)
where c.relkind in ('r', 'p', 'S')
  and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
  and (not access.granted or c.relkind = 'r' and row_security_active(c.oid))
  -- pg_dump reads an extension's tables only if they hold its configuration.
  and (e.oid is null or c.oid = any (e.extconfig))
order by 2
