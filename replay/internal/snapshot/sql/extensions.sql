-- Each extension, the application's columns that have one of its types, and its tables that pg_dump copies.
select e.extname::text,
       array(
           select format('column %s.%s', c.relname, a.attname)
           from pg_depend member
           join pg_type t on t.oid = member.objid
           join pg_attribute a on a.atttypid in (t.oid, t.typarray)
           join pg_class c on c.oid = a.attrelid and c.relkind in ('r', 'p') and not c.relispartition
           where member.classid = 'pg_type'::regclass and member.refobjid = e.oid and member.deptype = 'e'
             and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
           order by 1
       ),
       array(select oid::regclass::text from pg_class where oid = any (e.extconfig))
from pg_extension e
order by 1
