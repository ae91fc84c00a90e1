-- Logs the calls of pg_notify that the proxy cannot see, as they stand in a function,
-- a DO block or a prepared statement. Such code looks the name up when it runs.

alter function pg_catalog.pg_notify(text, text) rename to replaydiff_real_notify;

create function pg_catalog.pg_notify(text, text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    callers text;
begin
    perform replaydiff_real_notify($1, $2);
    if session_user = current_user or current_setting('transaction_read_only')::boolean then
        return;
    end if;
    get diagnostics callers = pg_context; -- a line for each, and one for this function
    if callers ~ '\n' or current_query() !~* '\mpg_notify\M' then
        -- A write is logged from within a trigger, and so one level deeper.
        insert into replaydiff.row_log (phase, op, depth, new_json)
        values ('notify', 'NOTIFY', pg_trigger_depth() + 1, json_build_object('channel', $1, 'payload', $2));
    end if;
end $$;
