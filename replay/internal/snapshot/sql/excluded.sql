-- The tables that match LIKE patterns for schema ($1) and name ($2), with their partitions.
with recursive matched (oid, pattern) as (
    select c.oid, pattern.position::int
    from pg_class c
    join pg_namespace n on n.oid = c.relnamespace
    join unnest($1::text[], $2::text[]) with ordinality as pattern (schema, name, position)
      on n.nspname like pattern.schema and c.relname like pattern.name
    where c.relkind in ('r', 'p') and n.nspname !~ '^(pg_|information_schema$|replaydiff($|_))'
    union
    select i.inhrelid, matched.pattern
    from matched
    join pg_inherits i on i.inhparent = matched.oid
)
select c.oid, n.nspname::text, c.relname::text, array_agg(matched.pattern)
from matched
join pg_class c on c.oid = matched.oid
join pg_namespace n on n.oid = c.relnamespace
group by 1, 2, 3
order by 2, 3
