-- The tables of the publication $1, or with $2 all that could be in one, each with its partitions.
-- It reads only the catalogs: pg_publication_tables would lock each table, and so could deadlock with a migration.
with recursive publication as (
    select * from pg_publication where pubname = $1
), candidate as (
    select c.oid, c.relnamespace, c.relname, c.relkind, c.relispartition, n.nspname
    from pg_class c
    join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
      and case when $2 then not c.relispartition
                        and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
               else c.oid in (select prrelid from pg_publication_rel where prpubid in (select oid from publication))
                 or c.relpersistence = 'p' and ((select puballtables from publication) or c.relnamespace in (/* schemas */))
          end
), tree (root, oid) as (
    select oid, oid from candidate
    union all
    select tree.root, i.inhrelid
    from tree
    join pg_inherits i on i.inhparent = tree.oid
    join pg_class c on c.oid = i.inhrelid and c.relispartition
), member as (
    select tree.root, c.oid, c.relkind, c.relfilenode, c.relpersistence, c.relreplident, i.indisprimary, i.indkey
    from tree
    join pg_class c on c.oid = tree.oid
    -- A deferrable primary key is no replica identity.
    left join pg_index i on i.indrelid = c.oid and i.indisvalid and i.indimmediate
        and case c.relreplident when 'd' then i.indisprimary when 'i' then i.indisreplident else false end
), grouped as (
    select root,
           coalesce(array_agg(oid order by oid) filter (where relkind <> 'p'), '{}') as parts,
           coalesce(array_agg(relfilenode order by oid) filter (where relkind <> 'p'), '{}') as files,
           bool_or(relpersistence <> 'p' or relkind = 'f') as unlogged,
           bool_or(relkind = 'r' and indkey is null and relreplident <> 'f'
               or exists (select from pg_attribute where attrelid = member.oid and attgenerated <> '' and not attisdropped
                          and (relreplident = 'f' or attnum = any (indkey)))) as no_identity,
           bool_or(oid = root and relkind = 'p' and not exists (select from pg_index where indrelid = root and indisprimary and indimmediate))
               as no_shared_key
    from member
    group by root
)
select jsonb_build_object(
    'id', t.oid::bigint, 'schema', t.nspname, 'name', t.relname, 'parts', g.parts::bigint[], 'files', g.files::bigint[],
    'partitioned', t.relkind = 'p', 'partition', t.relispartition,
    'unlogged', g.unlogged, 'noIdentity', g.no_identity, 'noSharedKey', g.no_shared_key,
    'denied', not (has_schema_privilege(t.relnamespace, 'usage') and has_table_privilege(t.oid, 'select')),
    'rowSecurity', row_security_active(t.oid),
    'filtered', exists (select from pg_publication_rel r where prrelid = t.oid and prpubid in (select oid from publication)
                        and coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') is not null),
    'listing', (select r.oid::bigint from pg_publication_rel r where prrelid = t.oid and prpubid in (select oid from publication)),
    'revisions', (select jsonb_object_agg(attnum, xmin::text) from pg_attribute where attrelid = t.oid and attnum > 0),
    'filled', (select jsonb_agg(attnum) from pg_attribute join pg_type y on y.oid = atttypid
               where attrelid = t.oid and attnum > 0 and (atthasdef or attnotnull or y.typdefault is not null)),
    'columns', (
        select jsonb_agg(jsonb_build_object(
            'number', a.attnum, 'name', a.attname, 'type', format_type(a.atttypid, a.atttypmod),
            'missing', (select array_to_string(m.attmissingval, '') from pg_attribute m
                        where m.attrelid = any (g.parts) and m.attname = a.attname and m.atthasmissing limit 1)
        ) order by a.attnum)
        from pg_attribute a
        where a.attrelid = t.oid and a.attnum > 0 and not a.attisdropped and a.attgenerated = ''))
from candidate t
join grouped g on g.root = t.oid
where t.oid not in (select oid from tree where oid <> root)
order by t.nspname, t.relname
