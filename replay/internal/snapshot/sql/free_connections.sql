-- How many more connections this login could open, by the server's limit, the role's and the database's.
with sessions as (select usesysid, datid from pg_stat_activity where datid is not null)
select least(
    current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
        - coalesce(current_setting('reserved_connections', true)::int, 0) - (select count(*) from sessions),
    (select nullif(rolconnlimit, -1) - (select count(*) from sessions where usesysid = r.oid) from pg_roles r where rolname = session_user),
    (select nullif(datconnlimit, -1) - (select count(*) from sessions where datid = d.oid) from pg_database d where datname = current_database())
)
