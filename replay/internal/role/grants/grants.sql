-- What role $1 was granted, one row for each privilege on each object.
with role as (select oid from pg_roles where rolname = $1),
held as (
    select c.oid, lower(a.privilege_type) as privilege, null::int2 as attnum
    from pg_class c, aclexplode(c.relacl) a
    where a.grantee = (table role)
    union all
    select attrelid, lower(a.privilege_type), attnum
    from pg_attribute, aclexplode(attacl) a
    where a.grantee = (table role)
    union all
    select p.oid, 'execute', null from pg_proc p, aclexplode(p.proacl) a where a.grantee = (table role)
    union all
    select n.oid, 'usage', null from pg_namespace n, aclexplode(n.nspacl) a where a.grantee = (table role)
),
objects as (
    select c.oid, c.relnamespace as schema, case c.relkind when 'S' then 'sequence' else 'table' end as sort,
           c.relname as name, '' as arguments
    from pg_class c
    union all
    select p.oid, p.pronamespace, 'routine', p.proname, '(' || oidvectortypes(p.proargtypes) || ')' from pg_proc p
    where p.oid in (select oid from held)
    union all
    select n.oid, null, 'schema', n.nspname, '' from pg_namespace n
)
select h.oid, h.privilege, o.sort, coalesce(n.nspname, ''), o.name, o.arguments,
       h.privilege in ('select', 'insert', 'update') and bool_or(h.attnum is null),
       array(
           select a.attname::text
           from pg_attribute a
           where a.attrelid = h.oid and a.attnum > 0 and not a.attisdropped
             and h.privilege in ('select', 'insert', 'update')
             and has_column_privilege($1, h.oid, a.attnum, h.privilege)
           order by a.attnum
       )
from held h
join objects o using (oid)
left join pg_namespace n on n.oid = o.schema
group by h.oid, h.privilege, o.sort, n.nspname, o.name, o.arguments
order by array_position('{schema,table,sequence,routine}', o.sort), n.nspname, o.name, o.arguments,
         array_position('{select,insert,update,delete}', h.privilege)
