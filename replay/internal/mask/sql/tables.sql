-- The tables that hold rows, one JSON object each. A partitioned table stands for its partitions.
-- A type's output function tells its form, since a domain shares that with its base.
select jsonb_build_object(
    'OID', c.oid::bigint,
    'Name', case n.nspname when 'public' then '' else n.nspname || '.' end || c.relname,
    'Relation', c.relname,
    'SQL', format('%I.%I', n.nspname, c.relname),
    'Partitioned', c.relkind = 'p',
    'Ancestors', (
        with recursive up (oid) as (select c.oid union select inhparent from pg_inherits join up on inhrelid = up.oid)
        select jsonb_agg(oid::bigint) from up
    ),
    'Columns', (
        select jsonb_agg(jsonb_build_object(
            'Name', a.attname,
            'Type', format_type(a.atttypid, -1),
            'TypeSchema', p.pronamespace::regnamespace::text,
            'Length', case when p.proname in ('varcharout', 'bpcharout') then greatest(a.atttypmod - 4, t.typtypmod - 4, 0) end,
            'Form', case
                when t.typcategory = 'S' or p.proname = 'xml_out' then 'text'
                when p.proname in ('json_out', 'jsonb_out') then 'json'
                when p.proname = 'hstore_out' then 'hstore'
                when p.proname = 'tsvectorout' then 'lexemes'
                when t.typcategory = 'C' then 'nested'
                when t.typcategory = 'A' and (e.oid is null or e.typcategory in ('S', 'C') or e.typname in ('json', 'jsonb')) then 'nested'
            end
        ) order by a.attnum)
        from pg_attribute a
        join pg_type t on t.oid = a.atttypid
        join pg_proc p on p.oid = t.typoutput
        left join pg_type e on e.oid = t.typelem
        where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped and a.attgenerated = ''
    )
)
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
where c.relkind in ('r', 'p') and not c.relispartition
  and n.nspname !~ '^pg_' and n.nspname not in ('information_schema', 'replaydiff', 'replaydiff_past', 'replaydiff_saved')
  and c.relname <> 'spatial_ref_sys'
order by n.nspname, c.relname
