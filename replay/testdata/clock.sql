create table notes (
    id int primary key,
    made timestamptz default now(),
    stamped timestamptz default current_timestamp,
    day date default current_date
);
create view today as select current_date as day, extract(year from now()) as year;
create materialized view refreshed as select current_date as day;
create function day_in_plpgsql() returns date language plpgsql as $$ begin return current_date; end $$;
create function day_in_sql() returns date language sql as 'select localtimestamp::date';

-- These times have no zone. The probes' moment is 05:00 on 1 March in Tokyo.
create table visits (id int primary key, made timestamp, state text);
insert into visits values (1, '2024-03-01 04:59', 'new'), (2, '2024-03-01 05:01', 'new');
create table audit (at timestamp, id int, old jsonb);
insert into audit values ('2024-03-01 04:59', 1, '{"state": "too old"}'), ('2024-03-01 05:01', 1, '{"state": "right"}');
create table seen (day date, hour int, clock date);
insert into seen default values;
