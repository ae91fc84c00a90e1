-- Puts the database on a clock of its own. It runs before the restore, so that
-- defaults, views and functions bind to these functions and not to the built-ins.
-- Each is one SQL expression, which the planner inlines.

alter function pg_catalog.now() rename to replaydiff_real_now;
alter function pg_catalog.transaction_timestamp() rename to replaydiff_real_transaction_timestamp;
alter function pg_catalog.statement_timestamp() rename to replaydiff_real_statement_timestamp;
alter function pg_catalog.clock_timestamp() rename to replaydiff_real_clock_timestamp;
alter function pg_catalog.timeofday() rename to replaydiff_real_timeofday;
alter function pg_catalog.age(timestamptz) rename to replaydiff_real_age;
alter function pg_catalog.age(timestamp) rename to replaydiff_real_age;

-- The offset is stable, not immutable: inlining makes cached plans depend on it, folding would not.
-- It counts seconds, because a day is not always 24 hours long.
create function pg_catalog.replaydiff_set_clock(moment timestamptz) returns void language plpgsql as $$
begin
    execute format(
        'create or replace function pg_catalog.replaydiff_offset() returns interval language sql stable parallel safe as %L',
        format('select pg_catalog.make_interval(secs => %s)', extract(epoch from moment - pg_catalog.replaydiff_real_now()))
    );
end
$$;
revoke execute on function pg_catalog.replaydiff_set_clock from public;
select pg_catalog.replaydiff_set_clock(pg_catalog.replaydiff_real_now());

do $$
declare
    f record;
begin
    for f in
        select * from (values
            ('now()', 'timestamptz', 'stable', 'replaydiff_real_now() + pg_catalog.replaydiff_offset()'),
            ('transaction_timestamp()', 'timestamptz', 'stable', 'now()'),
            ('statement_timestamp()', 'timestamptz', 'stable', 'replaydiff_real_statement_timestamp() + pg_catalog.replaydiff_offset()'),
            ('clock_timestamp()', 'timestamptz', 'volatile', 'replaydiff_real_clock_timestamp() + pg_catalog.replaydiff_offset()'),
            ('timeofday()', 'text', 'volatile', $f$to_char(pg_catalog.clock_timestamp(), 'Dy Mon DD HH24:MI:SS.US YYYY TZ')$f$),
            ('age(timestamptz)', 'interval', 'stable', 'age(pg_catalog.now()::date::timestamptz, $1)'),
            ('age(timestamp)', 'interval', 'stable', 'age(pg_catalog.now()::date::timestamp, $1)'),
            -- The keywords cannot be replaced, so SQL text is rewritten to call these.
            ('"current_timestamp"()', 'timestamptz', 'stable', 'now()'),
            ('"current_date"()', 'date', 'stable', 'now()::date'),
            ('"current_time"()', 'timetz', 'stable', 'now()::timetz'),
            ('"localtimestamp"()', 'timestamp', 'stable', 'now()::timestamp'),
            ('"localtime"()', 'time', 'stable', 'now()::time'),
            ('"current_timestamp"(int)', 'timestamptz', 'stable', '"timestamptz"(pg_catalog.now(), least($1, 6))'),
            ('"current_time"(int)', 'timetz', 'stable', '"timetz"(pg_catalog.now()::timetz, least($1, 6))'),
            ('"localtimestamp"(int)', 'timestamp', 'stable', '"timestamp"(pg_catalog.now()::timestamp, least($1, 6))'),
            ('"localtime"(int)', 'time', 'stable', '"time"(pg_catalog.now()::time, least($1, 6))')
        ) as clock (signature, result, volatility, body)
    loop
        execute format(
            'create function pg_catalog.%s returns %s language sql %s parallel safe as %L',
            f.signature, f.result, f.volatility, 'select pg_catalog.' || f.body
        );
    end loop;
end
$$;
