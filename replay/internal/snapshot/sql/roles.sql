select r.rolname::text, r.rolsuper, r.rolbypassrls, not r.rolinherit,
       array(select distinct pg_get_userbyid(m.roleid)::text from pg_auth_members m where m.member = r.oid)
from pg_roles r
where r.rolname !~ '^pg_' and r.rolname <> 'replaydiff_owner'
order by r.rolname
