-- One statement, so that any client can run it. query_to_xml is the only way
-- to run a query per table without creating a function.
with skipped (name) as (
    select unnest(array[/* skip */]::text[])
),
relations as (
    select c.oid, c.relkind, c.relispopulated, format('%I.%I', n.nspname, c.relname) as name
    from pg_class c
    join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'm', 'S')
      and n.nspname !~ '^pg_'
      and n.nspname not in ('information_schema', 'replaydiff', 'imports')
      and not (c.relkind = 'S' and 'sequences' in (table skipped))
      and not exists (
          select
          from pg_class named
          join pg_namespace home on home.oid = named.relnamespace
          join skipped s on s.name = home.nspname || '.' || named.relname
                         or s.name = named.relname and home.nspname = 'public'
          where named.oid in (c.oid, pg_partition_root(c.oid))
      )
),
queries (name, query) as (
    select name, format($$
        select count(*), sum(('x' || left(md5(row(t.*)::text), 16))::bit(64)::bigint) from only %s t
    $$, name)
    from relations
    where relkind in ('r', 'm') and relispopulated
    union all
    select name, format('select last_value, is_called from %s', name) from relations where relkind = 'S'
),
parts (part) as (
    select name || query_to_xml(query, true, true, '')::text from queries
    union all
    select r.name || array_agg(a.attname order by a.attnum)::text
    from relations r
    join pg_attribute a on a.attrelid = r.oid and a.attnum > 0 and not a.attisdropped
    group by r.name
    union all
    select oid || ' ' || md5(lo_get(oid)) from pg_largeobject_metadata
)
select case
    -- The condition runs first, and pins the text of every value until the transaction ends.
    when concat(
        set_config('extra_float_digits', '3', true),
        set_config('DateStyle', 'ISO, YMD', true),
        set_config('IntervalStyle', 'postgres', true),
        set_config('TimeZone', 'UTC', true),
        set_config('bytea_output', 'hex', true),
        set_config('lc_monetary', 'C', true),
        set_config('search_path', 'pg_catalog', true)
    ) <> ''
    then (select md5(coalesce(string_agg(part, ' ' order by part collate "C"), '')) from parts)
end as checksum
