-- The checks of tables and domains, parents first: the statement that drops each, and the one that adds it again.
select format('alter %s drop constraint %I', subject, conname), format('alter %s add constraint %I %s', subject, conname, pg_get_constraintdef(c.oid))
from pg_constraint c
cross join lateral (select case when contypid = 0 then 'table ' || conrelid::regclass else 'domain ' || contypid::regtype end) as s (subject)
where contype = 'c' and conislocal and connamespace::regnamespace::text !~ '^(pg_|information_schema$|replaydiff$)'
  and not exists (
      select from pg_depend
      where deptype = 'e' and (classid, objid) in (('pg_class'::regclass, conrelid), ('pg_type'::regclass, contypid))
  )
order by conrelid, c.oid
