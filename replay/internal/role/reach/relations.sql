-- The user's tables and views, in the shape of the object type. $1 is the agent's role, or null.
select jsonb_build_object(
    'OID', c.oid::bigint,
    'Schema', n.nspname,
    'Name', c.relname,
    'Table', case when c.relkind in ('r', 'p') then format('%I.%I', n.nspname, c.relname) end,
    'Read', has_any_column_privilege($1::name, c.oid, 'select'),
    'Written', has_any_column_privilege($1::name, c.oid, 'insert, update')
        or has_table_privilege($1::name, c.oid, 'delete, truncate')
        -- An extension's C code reads its own tables unseen.
        or exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
        -- These would fire when the table is emptied.
        or exists (select from pg_trigger where tgrelid = c.oid and tgenabled in ('A', 'R') and tgtype & 32 <> 0),
    'View', (select pg_get_ruledef(oid) from pg_rewrite where ev_class = c.oid and ev_type = '1'),
    'Policies', (
        select string_agg(concat_ws(' ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)), ' ')
        from pg_policy
        where polrelid = c.oid
    ),
    'Code', concat(
        (select string_agg(pg_get_triggerdef(oid), ' ') from pg_trigger where tgrelid = c.oid and not tgisinternal), ' ',
        (select string_agg(pg_get_ruledef(oid), ' ') from pg_rewrite where ev_class = c.oid and ev_type <> '1')
    ),
    'Parents', array(select confrelid::bigint from pg_constraint where contype = 'f' and conrelid = c.oid),
    'Children', array(select conrelid::bigint from pg_constraint where contype = 'f' and confrelid = c.oid),
    'Kin', array(
        select inhparent::bigint from pg_inherits where inhrelid = c.oid
        union all
        select inhrelid::bigint from pg_inherits where inhparent = c.oid
    ),
    'Serials', (
        select jsonb_agg(array(
            select a.attname
            from pg_attribute a
            left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
            where i.indisunique and a.attrelid = c.oid and a.attnum = any (i.indkey[0:i.indnkeyatts - 1])
              and (a.attidentity <> '' or pg_get_expr(d.adbin, d.adrelid) ~ '^(nextval|gen_random_uuid)\([^()]*\)$')
        ))
        from pg_index i
        where i.indrelid = c.oid and (i.indisunique or i.indisexclusion)
    )
)
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
