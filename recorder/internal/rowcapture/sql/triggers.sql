-- Puts the triggers on each table that lacks them.
-- Triggers fire in the order of their names. In tgtype, 1 is ROW, 2 BEFORE and 64 INSTEAD OF.
create function replaydiff.attach() returns void
language plpgsql as $$
declare
    agent    text := format('session_user <> %L', session_user);
    recorded text := agent || $when$ or current_setting('replaydiff.unrecorded', true) is distinct from 'on'$when$;
    last     text := case getdatabaseencoding() when 'UTF8' then chr(1114111) else '~' end || 'replaydiff';
    random   oid[] := array(select rel from replaydiff.random_defaults);
    known    oid[] := array(select tgrelid from pg_trigger where tgname like '!replaydiff%');
    t        record;
begin
    for t in select rel from replaydiff.captured where relkind = 'r' and rel <> all (known) loop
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

    for t in select rel::regclass from replaydiff.small_tables where rel <> all (known) loop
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
        where relkind = 'r' and rel <> all (known) and (has_before or relispartition)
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
        where rel <> all (known)
        group by rel
    loop
        execute format($create$
            create trigger "!replaydiff proposed" instead of %2$s on %1$s
                for each row execute function replaydiff.log_proposal('proposed')
        $create$, t.rel, t.events);
    end loop;
end $$;
