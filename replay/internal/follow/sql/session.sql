-- Not at login, where target_session_attrs=read-write would take it for the mark of a standby.
set default_transaction_read_only = on;

-- With this, a backend that waits notices that its client is gone. Older servers, and some systems, lack it.
select set_config(name, '500', false) from pg_settings where name = 'client_connection_check_interval' and version() ~ 'linux';
