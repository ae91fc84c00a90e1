-- The tables that have one of the names in $1, with their columns and the other tables of their schema.
select n.nspname, c.relname,
       array(select attname::text from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped),
       array(select relname::text from pg_class where relnamespace = n.oid and relkind in ('r', 'p') and not relispartition order by 1),
       exists (select from pg_trigger where tgrelid = c.oid and tgname = 'replaydiff jobs')
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
where c.relname = any ($1::name[]) and c.relkind in ('r', 'p') and not c.relispartition
order by 1, 2
