-- What no trigger sees: sequences, large objects, the agent's role and its sessions.

create table replaydiff.saved_sequences (
    seq        oid primary key,
    last_value bigint,
    is_called  boolean,
    paused_at  bigint -- its value when capture was last paused
);

create function replaydiff.save_sequence(target oid) returns void
language plpgsql as $$
begin
    execute format(
        'update replaydiff.saved_sequences set (last_value, is_called) = (select last_value, is_called from %s) where seq = $1',
        target::regclass
    ) using target;
end $$;

create function replaydiff.role_state(agent name) returns text
language plpgsql as $$
begin
    return md5(concat(
        (select a::text from pg_authid a where rolname = agent),
        array(
            select s::text
            from pg_db_role_setting s
            where setrole = (select oid from pg_authid where rolname = agent)
            order by setdatabase
        )
    ));
end $$;

create function replaydiff.large_object_state() returns text
language plpgsql as $$
begin
    if not exists (select from pg_largeobject_metadata) then
        return 'none';
    end if;
    -- Before version 15 the write counters lag, so the catalogs have to be read.
    if current_setting('server_version_num')::int < 150000 or not current_setting('track_counts')::boolean then
        return (
            select count(*) || ' ' || sum(xmin::text::bigint)
            from (select xmin from pg_largeobject union all select xmin from pg_largeobject_metadata) versions
        );
    end if;
    -- The xact counters hold this session's writes until it reports them.
    return (
        select sum(
            pg_stat_get_tuples_inserted(rel) + pg_stat_get_xact_tuples_inserted(rel)
            + pg_stat_get_tuples_updated(rel) + pg_stat_get_xact_tuples_updated(rel)
            + pg_stat_get_tuples_deleted(rel) + pg_stat_get_xact_tuples_deleted(rel)
        )
        from unnest('{pg_largeobject, pg_largeobject_metadata}'::regclass[]) rel
    );
end $$;

create function replaydiff.pause_capture() returns void
language plpgsql as $$
begin
    update replaydiff.saved_sequences
    set paused_at = pg_sequence_last_value(seq)
    where paused_at is distinct from pg_sequence_last_value(seq);
    perform set_config('replaydiff.unrecorded', 'on', false);
end $$;

-- Only a sequence that moved during the pause keeps its new value.
create function replaydiff.resume_capture() returns void
language plpgsql as $$
begin
    perform set_config('replaydiff.unrecorded', 'off', false);
    perform replaydiff.save_sequence(seq)
    from replaydiff.saved_sequences
    where paused_at is distinct from pg_sequence_last_value(seq);

    -- Or else the order of rows would depend on the worker's earlier cases.
    -- Sorting moves rows, which it must not do to any that the log names.
    if exists (select from replaydiff.small_tables where shuffled) and not exists (select from replaydiff.row_log) then
        perform replaydiff.reorder(rel) from replaydiff.small_tables where shuffled;
        update replaydiff.small_tables set shuffled = false where shuffled;
    end if;
end $$;

create function replaydiff.end_sessions(agent name) returns void
language plpgsql as $$
begin
    for attempt in 1..10000 loop
        perform pg_stat_clear_snapshot();
        perform pg_terminate_backend(pid)
        from pg_stat_get_activity(null)
        where usesysid = (select oid from pg_authid where rolname = agent)
          and datid = (select oid from pg_database where datname = current_database());
        if not found then
            return;
        end if;
        perform pg_sleep(0.001);
    end loop;
    raise 'they are still there after 10 seconds';
end $$;
