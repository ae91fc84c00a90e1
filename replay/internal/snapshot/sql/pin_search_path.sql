-- A function's body may name objects without their schema, and so rely on the caller's search_path. But indexes, checks
-- and generated columns also call it where that is empty: in pg_restore, and from version 17 on in all upkeep.
-- So each function that they can call gets a path of its own: the database's, and then, as a dump may not
-- say what that was, every schema that holds functions.
do $$
declare
    database_path constant text := coalesce((
        select nullif(substr(setting, length('search_path=') + 1), '""')
        from pg_catalog.pg_db_role_setting, pg_catalog.unnest(setconfig) as setting
        where setrole = 0 and setting like 'search_path=%'
          and setdatabase = (select oid from pg_catalog.pg_database where datname = pg_catalog.current_database())
    ), 'public');
    function_schemas constant text := (
        select string_agg(distinct ', ' || pronamespace::regnamespace, '')
        from pg_catalog.pg_proc
        where pronamespace::regnamespace::text !~ '^(pg_|information_schema$|replaydiff($|_))'
    );
    own_path constant text := current_setting('search_path');
    f record;
begin
    for f in
        select p.oid, p.pronamespace::regnamespace as schema
        from pg_catalog.pg_proc p
        join pg_catalog.pg_language l on l.oid = p.prolang and l.lanname in ('sql', 'plpgsql')
        where p.prokind = 'f'
          and p.pronamespace::regnamespace::text !~ '^(pg_|information_schema$|replaydiff$)'
          and not exists (select from unnest(p.proconfig) as setting where setting like 'search_path=%')
          and not exists (select from pg_catalog.pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e')
          and (p.provolatile = 'i' or exists (
              select
              from pg_catalog.pg_depend d
              where d.refclassid = 'pg_proc'::regclass and d.refobjid = p.oid
                and (d.classid = 'pg_constraint'::regclass or d.classid = 'pg_rewrite'::regclass and d.objid in (
                    select r.oid from pg_catalog.pg_rewrite r join pg_catalog.pg_class v on v.oid = r.ev_class and v.relkind = 'm'
                ))
          ))
    loop
        perform set_config('search_path', concat(database_path, ', ', f.schema, ', public', function_schemas), true);
        execute format('alter function %s set search_path from current', f.oid::regprocedure);
    end loop;
    perform set_config('search_path', own_path, true);
end
$$
