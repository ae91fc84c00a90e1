-- The checks of tables and domains that a legal row may break: those that are not valid, and those that
-- call a function of the database's own. For each: its name, how to take it off, how to put it back
-- as it was, and how to count the rows that break it. A parent's comes before a child's own of that name.
select
    format('%s of %s', conname, object),
    format('alter %s %s drop constraint %I;', thing, object, conname),
    format('alter %s %s add constraint %I %s not valid;', thing, object, conname, regexp_replace(pg_get_constraintdef(c.oid), ' NOT VALID$', ''))
        || (select coalesce(string_agg(format(
                'update pg_constraint set convalidated = true where (conrelid, contypid, conname) = (%s, %s, %L);', conrelid, contypid, conname
            ), ''), '') from pg_constraint twin where twin.conname = c.conname and twin.contype = c.contype and twin.convalidated),
    case when conrelid <> 0 and contype = 'c'
        then format('select count(*) from %s %s where not (%s)', case when connoinherit then 'only' end, object, pg_get_expr(conbin, conrelid))
        else 'select 0' || (
            select coalesce(string_agg(format(
                ' + (select count(*) from (select %I as value from only %s) q where not (%s))', attname, attrelid::regclass, pg_get_expr(conbin, 0)
            ), ''), '')
            from pg_attribute join pg_class r on r.oid = attrelid
            where contype = 'c' and atttypid = contypid and r.relkind = 'r'
        )
    end
from pg_constraint c,
    lateral (
        select 'table', conrelid::regclass::text where conrelid <> 0
        union all
        select 'domain', contypid::regtype::text where contypid <> 0
    ) as holder (thing, object)
where contype in ('c', 'n') and conislocal
  and (not convalidated or conrelid <> 0 and exists (
      select from pg_depend where classid = 'pg_constraint'::regclass and objid = c.oid and refclassid = 'pg_proc'::regclass
  ))
order by coninhcount, c.oid
