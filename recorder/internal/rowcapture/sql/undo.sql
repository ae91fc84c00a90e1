-- Net undo: delete the row versions that the case left, and insert those that
-- it replaced. That needs neither a key nor the order of the changes.

-- The tables that are cheap to put back in key order for every case.
create table replaydiff.small_tables (
    rel       oid primary key,
    key_index name not null,
    shuffled  boolean not null default false -- by undo, or by a write while capture was paused
);

create function replaydiff.note_shuffle() returns trigger
language plpgsql as $$
begin
    update replaydiff.small_tables set shuffled = true where rel = tg_relid and not shuffled;
    return null;
end $$;

create function replaydiff.reorder(target oid) returns void
language plpgsql as $$
declare
    index name := (select key_index from replaydiff.small_tables where rel = target);
begin
    if index is not null then
        execute format('cluster %s using %I', target::regclass, index);
    end if;
exception when syntax_error_or_access_rule_violation then
    -- From version 17 on, CLUSTER sets a search_path of its own, under which an index's function may fail.
    delete from replaydiff.small_tables where rel = target;
end $$;

create function replaydiff.undo_table(target regclass, surplus tid[], missing text[]) returns void
language plpgsql as $$
declare
    columns text;
    touched bigint;
begin
    if surplus is not null then
        execute format('delete from only %s where ctid = any ($1)', target) using surplus;
        get diagnostics touched = row_count;
        if touched <> cardinality(surplus) then
            raise 'undo deleted % of % rows from %', touched, cardinality(surplus), target;
        end if;
    end if;
    if missing is not null then
        select string_agg(quote_ident(attname), ', ') into columns
        from pg_attribute
        where attrelid = target and attnum > 0 and not attisdropped and attgenerated = '';

        execute format(
            'insert into %1$s %2$s overriding system value select %3$s from unnest($1::%4$s[])',
            target, '(' || columns || ')', columns,
            (select reltype::regtype from pg_class where oid = target) -- a built-in type may have the table's name
        ) using missing;
        get diagnostics touched = row_count;
        if touched <> cardinality(missing) then
            raise 'undo put % of % rows back into %', touched, cardinality(missing), target;
        end if;
    end if;
end $$;

create function replaydiff.refuse_lasting() returns void
language plpgsql as $$
declare
    culprit text := (select op from replaydiff.row_log where phase in ('truncate', 'ddl') limit 1);
begin
    if culprit is not null then
        raise '% cannot be undone', culprit;
    end if;
end $$;

create function replaydiff.undo(max_entries bigint) returns void
language plpgsql
set session_replication_role = replica
set lock_timeout = '10s'
set enable_seqscan = off
set jit = off
set max_parallel_workers_per_gather = 0
as $$
declare
    culprit    text;
    change     record;
    disordered oid[];
begin
    if exists (select from replaydiff.row_log offset max_entries) then
        raise 'more than % row changes are quicker to rebuild than to undo', max_entries;
    end if;
    perform replaydiff.refuse_lasting(); -- before a function of the agent's could be found on the search_path

    for change in
        select rel,
               array_agg(split_part(version, ':', 2)::tid) filter (where net > 0) as surplus,
               array_agg(image order by split_part(version, ':', 2)::tid) filter (where net < 0) as missing
        from (
            select rel, version, min(image collate "C") as image, sum(sign) as net
            from replaydiff.row_log,
                 lateral (values (old_version, old_image, -1), (new_version, null, 1)) side (version, image, sign)
            where phase = 'written' and version is not null
            group by rel, version
        ) versions
        group by rel
    loop
        perform replaydiff.undo_table(change.rel, change.surplus, change.missing);
        if change.missing is not null then
            disordered := disordered || change.rel;
        end if;
    end loop;
    set constraints all immediate;

    -- The log now holds undo's own writes too, and whatever they set off.
    perform replaydiff.refuse_lasting();
    select rel::regclass into culprit
    from replaydiff.row_log, lateral (values (old_image, -1), (new_image, 1)) side (image, sign)
    where image is not null
    group by rel, image collate "C"
    having sum(sign) <> 0
    limit 1;
    if found then
        raise 'undo did not leave % as it was', culprit;
    end if;

    -- An insert that was rolled back moves a sequence and leaves no entry. One
    -- that was never called shows no value, so it is always reset.
    perform setval(seq, last_value, is_called)
    from replaydiff.saved_sequences
    where not is_called or pg_sequence_last_value(seq) is distinct from last_value;

    -- The next case's rewind may well write to the same tables, so they are sorted after that.
    update replaydiff.small_tables set shuffled = true where rel = any (disordered);

    -- Deleting is quicker, but leaves dead rows behind.
    if pg_relation_size('replaydiff.row_log') > 256 * 1024 then
        truncate replaydiff.row_log;
    else
        delete from replaydiff.row_log;
    end if;
end $$;
