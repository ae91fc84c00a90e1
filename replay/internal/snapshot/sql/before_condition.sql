-- Lets a condition of source.where read as the application's SQL does, for $1 milliseconds at most.
-- It may find no row for a long while, and so never notice that we have gone. Only some systems can check for that.
select pg_catalog.set_config(name, value, true)
from (values
    ('search_path', (select reset_val from pg_catalog.pg_settings where name = 'search_path')),
    ('statement_timeout', $1::text),
    ('TimeZone', nullif($2::text, '')),
    ('restrict_nonsystem_relation_kind', ''),
    ('client_connection_check_interval', case when pg_catalog.version() ~ 'linux' then '1s' end)
) as wanted (name, value)
where value is not null and pg_catalog.current_setting(name, true) is not null
