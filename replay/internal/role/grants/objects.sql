-- The application's relations, routines and schemas. Only a routine that runs
-- with its caller's grants has a body, and one in C is taken to touch no table.
with schemas as (select oid, nspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema')
select c.oid, case c.relkind when 'S' then 'sequence' else 'table' end, c.relname::text, c.relnamespace, '', '',
       array(select attname::text from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum)
from pg_class c
where c.relnamespace in (select oid from schemas) and c.relkind in ('r', 'p', 'v', 'm', 'f', 'S')
union all
select p.oid, 'routine', p.proname, p.pronamespace, l.lanname,
       case when p.prosecdef or l.lanname in ('c', 'internal') then ''
            when p.prosrc = '' then pg_get_functiondef(p.oid)
            else p.prosrc end,
       '{}'
from pg_proc p
join pg_language l on l.oid = p.prolang
where p.pronamespace in (select oid from schemas)
union all
select oid, 'schema', nspname, 0, '', '', '{}' from schemas
