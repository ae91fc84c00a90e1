-- Ways from a database to another cluster, at :port.
create extension dblink;
create extension postgres_fdw;
create server far foreign data wrapper postgres_fdw options (host '127.0.0.1', port ':port', dbname ':far');
create user mapping for public server far options (user ':user', password ':password');
create role traveller;
grant usage on foreign server far to traveller;
comment on extension dblink is 'for reports';

create foreign table visits (how text options (column_name 'how') not null, server text) server far options (table_name 'visits');
comment on foreign table visits is 'far away';
grant select on visits to traveller;
create materialized view visit_count as select count(*) from visits;

create function by_dblink() returns text language sql security definer
    as $$ select public.dblink_exec('far', 'insert into visits values (''dblink'')') $$;
create function by_wrapper() returns void language sql security definer as $$ insert into public.visits values ('wrapper') $$;
create function smuggled(text, text) returns text language c as '$libdir/dblink', 'dblink_exec';

create view linked as select * from dblink('far', 'select how from visits') as far (how text);
create view on_linked as table linked;
grant select on on_linked to traveller;
create materialized view writes_when_refreshed as
    select * from dblink('far', 'insert into visits values (''refresh'') returning how') as far (how text);
create index on writes_when_refreshed (how);

create table local as select 1 as id;
create publication everything for table local;
create function on_ddl() returns event_trigger language plpgsql as $$ begin perform public.by_dblink(); end $$;
create event trigger announce on table_rewrite execute function on_ddl();
