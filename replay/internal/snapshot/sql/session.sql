-- What pg_dump sets before it reads rows, for this transaction alone. A server that lacks a setting goes without it.
select pg_catalog.set_config(name, value, true)
from (values
    ('search_path', 'pg_catalog'), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), ('extra_float_digits', '3'),
    ('row_security', 'off'), ('synchronize_seqscans', 'off'), ('client_min_messages', 'error'),
    ('lock_timeout', '60s'), ('statement_timeout', '0'), ('idle_in_transaction_session_timeout', '0'), ('transaction_timeout', '0')
) as wanted (name, value)
where pg_catalog.current_setting(name, true) is not null
