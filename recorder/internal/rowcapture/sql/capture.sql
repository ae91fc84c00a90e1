-- The log, and the trigger functions that write it.

create schema if not exists replaydiff;

create table replaydiff.row_log (
    -- Every entry moves the WAL on. A sequence would change the agent's lastval().
    position    pg_lsn not null default pg_current_wal_insert_lsn(),
    login       name   not null default session_user,
    tx          xid8   not null default pg_current_xact_id(),
    depth       int    not null default pg_trigger_depth(),
    -- written, proposed, passed, truncate, ddl or notify; entry.go explains them.
    phase       text   not null,
    op          text   not null,
    rel         oid    not null default 0,
    -- xmin:ctid names one version of one row, with or without a key.
    old_version text,
    new_version text,
    -- The images are for undo. JSON, which loses detail, is for the actions.
    old_image   text,
    new_image   text,
    old_json    json,
    new_json    json,
    statement   text
) with (autovacuum_enabled = false);

-- The first argument is our own login. The second says whether to keep the
-- statement, which is the only sign of who chose a random id.
create function replaydiff.log_written() returns trigger
language plpgsql security definer as $$
declare
    by_agent boolean := session_user <> tg_argv[0];
begin
    insert into replaydiff.row_log (phase, op, rel, old_version, new_version, old_image, new_image, old_json, new_json, statement)
    values (
        'written', tg_op, tg_relid,
        old.xmin::text || ':' || old.ctid::text,
        new.xmin::text || ':' || new.ctid::text,
        old::text,
        new::text,
        case when by_agent then to_json(old) end,
        case when by_agent then to_json(new) end,
        case when by_agent and tg_op = 'INSERT' and tg_argv[1]::boolean then left(current_query(), 4000) end
    );
    return null;
end $$;

-- Runs before and after the application's BEFORE and INSTEAD OF triggers, to
-- show what they did to the agent's write. The argument is the phase.
create function replaydiff.log_proposal() returns trigger
language plpgsql security definer as $$
declare
    version text;
begin
    if tg_when = 'BEFORE' then -- a view's rows have no version
        version := old.xmin::text || ':' || old.ctid::text;
    end if;
    insert into replaydiff.row_log (phase, op, rel, old_version, new_json)
    values (tg_argv[0], tg_op, tg_relid, version, to_json(new));
    if tg_op = 'DELETE' then
        return old;
    end if;
    return new;
end $$;

create function replaydiff.log_truncate() returns trigger
language plpgsql security definer as $$
begin
    insert into replaydiff.row_log (phase, op, rel) values ('truncate', tg_op, tg_relid);
    return null;
end $$;

-- A trigger has no schema, so one on a temporary table counts as lasting. That
-- is as well: its writes would pass for those of the application's triggers.
create function replaydiff.log_ddl() returns event_trigger
language plpgsql security definer as $$
declare
    lasting boolean;
begin
    if tg_event = 'sql_drop' and exists (select from pg_event_trigger_dropped_objects() where not is_temporary) then
        delete from replaydiff.saved_sequences where not exists (select from pg_sequence where seqrelid = seq);
    end if;
    if session_user = current_user and current_setting('replaydiff.unrecorded', true) = 'on' then
        return;
    end if;
    if tg_event = 'sql_drop' then
        lasting := exists (select from pg_event_trigger_dropped_objects() where original and not is_temporary);
    else
        lasting := exists (select from pg_event_trigger_ddl_commands() where schema_name is distinct from 'pg_temp');
    end if;
    if lasting then
        insert into replaydiff.row_log (phase, op) values ('ddl', tg_tag);
    end if;
end $$;
