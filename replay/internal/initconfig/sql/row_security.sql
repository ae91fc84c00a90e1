-- The tables that have row security, each with the roles that its policies for reading name.
select c.oid, array(
    select distinct r.rolname::text
    from pg_policy p
    join pg_roles r on r.oid = any (p.polroles)
    where p.polrelid = c.oid and p.polpermissive and p.polcmd in ('r', '*')
    order by 1
)
from pg_class c
where c.relrowsecurity
