-- Closes our objects to the agent, and puts the triggers on the application's tables.

create view replaydiff.captured as
select c.oid::regclass as rel, c.relkind, c.relispartition
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
where n.nspname !~ '^pg_' and n.nspname not in ('information_schema', 'replaydiff');

create view replaydiff.random_defaults as
select adrelid as rel, adnum as attnum
from pg_attrdef
where pg_get_expr(adbin, adrelid) ~* '(uuid|ulid|nanoid|random)\w*\(';

do $$
declare
    fn regprocedure;
begin
    for fn in
        select oid from pg_proc where pronamespace = 'replaydiff'::regnamespace and xmin = pg_current_xact_id()::xid
    loop
        execute format('revoke all on function %s from public', fn);
        execute format('alter function %s set search_path = pg_catalog, pg_temp', fn);
    end loop;

    -- These two run the application's functions in indexes, checks and generated columns, which may rely on its search_path.
    perform set_config('search_path', concat_ws(', ', 'pg_catalog', nullif(current_setting('replaydiff.search_path'), ''), 'pg_temp'), true);
    alter function replaydiff.reorder set search_path from current;
    alter function replaydiff.undo_table set search_path from current;
    set local search_path = pg_catalog, pg_temp;

    -- A row's text is lossless, and the same in every session, only under fixed settings.
    foreach fn in array '{replaydiff.log_written(), replaydiff.log_proposal(), replaydiff.undo(bigint)}'::regprocedure[] loop
        execute format($alter$
            alter function %s
            set extra_float_digits = 3
            set DateStyle = 'ISO, YMD'
            set IntervalStyle = postgres
            set TimeZone from current
            set lc_monetary from current
            set bytea_output = hex
            set array_nulls = on
            set xmloption = content
            set quote_all_identifiers = off
        $alter$, fn);
    end loop;
end $$;

insert into replaydiff.small_tables (rel, key_index)
select rel, index.relname
from replaydiff.captured
join pg_index on indrelid = rel and indisprimary and indisvalid
join pg_class index on index.oid = indexrelid
join pg_am am on am.oid = index.relam
where captured.relkind = 'r' and am.amname = 'btree' and pg_total_relation_size(rel) <= 2 * 1024 * 1024;

select replaydiff.reorder(rel) from replaydiff.small_tables;

-- Triggers fire in the order of their names. In tgtype, 1 is ROW, 2 BEFORE and 64 INSTEAD OF.
do $$
declare
    agent    text := format('session_user <> %L', session_user);
    recorded text := agent || $when$ or current_setting('replaydiff.unrecorded', true) is distinct from 'on'$when$;
    last     text := case getdatabaseencoding() when 'UTF8' then chr(1114111) else '~' end || 'replaydiff';
    random   oid[] := array(select rel from replaydiff.random_defaults);
    t        record;
begin
    for t in select rel from replaydiff.captured where relkind = 'r' loop
        execute format($create$
            create trigger "!replaydiff" after insert or update or delete on %1$s
                for each row when (%2$s) execute function replaydiff.log_written(%3$L, %4$L);
            create trigger "!replaydiff truncate" before truncate on %1$s
                for each statement when (%2$s) execute function replaydiff.log_truncate();
            alter table only %1$s
                enable always trigger "!replaydiff",
                enable always trigger "!replaydiff truncate",
                set (autovacuum_analyze_threshold = 2147483647) -- new statistics would change plans, and so the order of rows
        $create$, t.rel, recorded, session_user, t.rel = any (random));
    end loop;

    for t in select rel::regclass from replaydiff.small_tables loop
        execute format($create$
            create trigger "!replaydiff shuffled" after insert or update on %1$s
                for each row when (not (%2$s)) execute function replaydiff.note_shuffle();
            alter table only %1$s enable always trigger "!replaydiff shuffled"
        $create$, t.rel, recorded);
    end loop;

    -- On a partition, a proposed update tells a move from a delete and an insert.
    for t in
        select rel, case when has_before then 'insert or update or delete' else 'update' end as events
        from replaydiff.captured,
             lateral (select exists (select from pg_trigger where tgrelid = rel and tgtype & 3 = 3)) found (has_before)
        where relkind = 'r' and (has_before or relispartition)
    loop
        execute format($create$
            create trigger "!replaydiff proposed" before %2$s on %1$s
                for each row when (%3$s) execute function replaydiff.log_proposal('proposed');
            create trigger %4$I before %2$s on %1$s
                for each row when (%3$s) execute function replaydiff.log_proposal('passed')
        $create$, t.rel, t.events, agent, last);
    end loop;

    -- Only beside the application's own: a lone one would swallow the write.
    for t in
        select rel, string_agg(distinct event, ' or ') as events
        from replaydiff.captured
        join pg_trigger on tgrelid = rel and tgtype & 64 <> 0
        join (values (4, 'insert'), (8, 'delete'), (16, 'update')) events (flag, event) on tgtype & flag <> 0
        group by rel
    loop
        execute format($create$
            create trigger "!replaydiff proposed" instead of %2$s on %1$s
                for each row execute function replaydiff.log_proposal('proposed')
        $create$, t.rel, t.events);
    end loop;
end $$;

create event trigger replaydiff_drop on sql_drop execute function replaydiff.log_ddl();
create event trigger replaydiff_ddl on ddl_command_end execute function replaydiff.log_ddl();
alter event trigger replaydiff_drop enable always;
alter event trigger replaydiff_ddl enable always;
