-- The user's tables and views, one JSON object each.
select jsonb_build_object(
    'OID', c.oid::bigint,
    'Schema', n.nspname,
    'Relation', c.relname,
    'Kind', c.relkind,
    'Root', coalesce(pg_partition_root(c.oid)::oid, c.oid)::bigint,
    'Rows', c.reltuples,
    'Columns', (
        select jsonb_agg(jsonb_build_object(
            'Name', a.attname,
            'Number', a.attnum,
            'Type', format_type(a.atttypid, a.atttypmod),
            'BaseType', coalesce(nullif(t.typbasetype, 0), t.oid)::bigint,
            'Category', t.typcategory,
            'NotNull', a.attnotnull or t.typnotnull,
            'HasDefault', a.atthasdef or a.attidentity <> '',
            'Generated', a.attgenerated <> '',
            'AlwaysIdentity', a.attidentity = 'a'
        ) order by a.attnum)
        from pg_attribute a
        join pg_type t on t.oid = a.atttypid
        where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
    ),
    'Indexes', (
        select jsonb_agg(jsonb_build_object(
            'Primary', i.indisprimary,
            'Unique', i.indisunique,
            'Columns', (
                select jsonb_agg(coalesce(a.attname, '') order by k.position)
                from unnest(i.indkey::smallint[]) with ordinality k (number, position)
                left join pg_attribute a on a.attrelid = c.oid and a.attnum = k.number
                where k.position <= i.indnkeyatts
            )
        ))
        from pg_index i
        where i.indrelid = c.oid and i.indpred is null
    ),
    'Reads', (
        select jsonb_agg(distinct d.refobjid::bigint)
        from pg_rewrite r
        join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
        where r.ev_class = c.oid and r.ev_type = '1'
          and d.refclassid = 'pg_class'::regclass and d.refobjid <> c.oid
    )
)
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
where c.relkind in ('r', 'p', 'v', 'm', 'f')
  and n.nspname !~ '^pg_'
  and n.nspname not in ('information_schema', 'replaydiff', 'replaydiff_past', 'replaydiff_saved')
order by n.nspname <> 'public', n.nspname, c.relname
