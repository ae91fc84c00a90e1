-- From version 16 on it is each membership, and no longer the role, that inherits or does not.
select r.rolname::text, r.rolsuper, r.rolbypassrls,
       not r.rolinherit and current_setting('server_version_num')::int < 160000,
       array(
           select distinct pg_get_userbyid(m.roleid)::text
           from pg_auth_members m
           where m.member = r.oid and coalesce((to_jsonb(m) ->> 'inherit_option')::bool, true)
       )
from pg_roles r
where r.rolname !~ '^pg_' and r.rolname <> 'replaydiff_owner'
order by r.rolname
