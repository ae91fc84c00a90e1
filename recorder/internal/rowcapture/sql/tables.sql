-- Describes each captured table, in the shape of the table type.
with names as (
    select rel::oid, case nspname when 'public' then '' else nspname || '.' end || root.relname as name
    from replaydiff.captured
    join pg_class root on root.oid = coalesce(pg_partition_root(rel), rel)
    join pg_namespace n on n.oid = root.relnamespace
    where captured.relkind in ('r', 'p')
),
-- A partition draws on the defaults of the tables above it.
sequences as (
    select adrelid as rel, adnum::int as attnum, refobjid as seq
    from pg_attrdef d
    join pg_depend on classid = 'pg_attrdef'::regclass and objid = d.oid and refclassid = 'pg_class'::regclass
    join replaydiff.saved_sequences on seq = refobjid
    union all
    select refobjid, refobjsubid, objid
    from pg_depend
    join replaydiff.saved_sequences on seq = objid
    where classid = 'pg_class'::regclass and deptype = 'i'
),
named_sequences as (
    select name, attname, min(seq::bigint) as seq
    from sequences s
    join names using (rel)
    join pg_attribute a on a.attrelid = s.rel and a.attnum = s.attnum
    group by name, attname
),
targets as (
    select conrelid as rel, pair.attnum,
           jsonb_agg(distinct jsonb_build_object('table', names.name, 'column', a.attname)) as targets
    from pg_constraint
    cross join unnest(conkey, confkey) pair (attnum, target)
    join names on names.rel = confrelid
    join pg_attribute a on a.attrelid = confrelid and a.attnum = pair.target
    where contype = 'f'
    group by conrelid, pair.attnum
)
select n.rel, jsonb_build_object(
    'name', n.name,
    'key', (
        select jsonb_agg(k.attname order by array_position(conkey, k.attnum))
        from pg_constraint
        join pg_attribute k on k.attrelid = conrelid and k.attnum = any (conkey)
        where conrelid = n.rel and contype = 'p'
    ),
    'columns', jsonb_object_agg(a.attname, jsonb_build_object(
        'number', a.attnum,
        'computed', a.attgenerated <> '',
        'virtual', a.attgenerated = 'v',
        'sequence', s.seq,
        'random', r.rel is not null,
        'references', t.targets
    )) filter (where a.attname is not null)
)
from names n
left join pg_attribute a on a.attrelid = n.rel and a.attnum > 0 and not a.attisdropped
left join named_sequences s on s.name = n.name and s.attname = a.attname
left join replaydiff.random_defaults r on r.rel = n.rel and r.attnum = a.attnum
left join targets t on t.rel = n.rel and t.attnum = a.attnum
group by n.rel, n.name
