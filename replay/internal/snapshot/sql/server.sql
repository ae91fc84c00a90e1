-- The search_path counts if it is the whole server's. One that is set for our login is not the application's.
select pg_catalog.current_setting('server_version_num')::int / 10000,
       pg_catalog.current_setting('TimeZone'),
       coalesce((select setting from pg_catalog.pg_settings where name = 'search_path' and source = 'configuration file'), ''),
       pg_catalog.pg_backend_pid()
