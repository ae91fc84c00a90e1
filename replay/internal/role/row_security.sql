-- What row security makes of a privilege ($2) on each of the tables in $1, for the role $3: whether a policy
-- lets any row through, and the roles that such policies name.
select c.oid,
       coalesce(bool_or(r.role = 0 or pg_has_role($3, r.role, 'usage')), false),
       coalesce(array_agg(distinct pg_get_userbyid(r.role)::text) filter (where r.role <> 0), '{}')
from pg_class c
left join pg_policy p on p.polrelid = c.oid and p.polpermissive
    and p.polcmd::text in ('*', case $2 when 'select' then 'r' when 'insert' then 'a' when 'update' then 'w' else 'd' end)
left join lateral unnest(p.polroles) as r (role) on true
where c.oid = any ($1) and c.relrowsecurity
group by c.oid
