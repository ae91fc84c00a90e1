-- What runs made on this server, databases first, and the statement that removes each.
-- A name alone proves nothing: a role of ours bears the mark $1, and a database of ours is owned by one.
with ours as (
    select oid, rolname from pg_roles where shobj_description(oid, 'pg_authid') = $1
)
select 'database ' || datname, format('drop database if exists %I with (force)', datname)
from pg_database
where datname ~ '^replaydiff_' and datdba in (select oid from ours)
union all
select 'role ' || rolname, format('drop owned by %1$I; drop role %1$I', rolname)
from ours
order by 1
