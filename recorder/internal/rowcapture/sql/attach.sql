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

select replaydiff.attach();

create event trigger replaydiff_drop on sql_drop execute function replaydiff.log_ddl();
create event trigger replaydiff_ddl on ddl_command_end execute function replaydiff.log_ddl();
alter event trigger replaydiff_drop enable always;
alter event trigger replaydiff_ddl enable always;
