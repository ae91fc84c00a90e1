-- What copying tools tend to get wrong.
create role shop_app;
create role "Shop Reports";
create extension citext;
create schema "Odd Schema" authorization shop_app;

create type mood as enum ('calm', 'cross');
create table customers (
    id    int generated always as identity primary key,
    email citext unique,
    moods mood[],
    shout text generated always as (upper(email::text)) stored
);
insert into customers (email, moods) values ('an@example.com', '{calm,cross}'), (E'bình\n\\.\n;', null);
alter table customers owner to shop_app;
grant select (id) on customers to "Shop Reports";

create table orders (id serial, customer_id int references customers, day date, primary key (id, day)) partition by range (day);
create table orders_2025 partition of orders for values from ('2025-01-01') to ('2026-01-01');
create table orders_rest partition of orders default;
insert into orders (customer_id, day) values (1, '2025-03-01'), (2, '2026-03-01');
alter sequence orders_id_seq rename to order_numbers;

create table "Odd Schema"."a ""b"" c" (data bytea, ratio float8);
insert into "Odd Schema"."a ""b"" c" values ('\x00ff', 0.1::float8 + 0.2);
create table empty ();

create materialized view totals as select count(*) as orders from orders;
create materialized view doubled as select orders * 2 as orders from totals;
alter materialized view doubled owner to shop_app;
grant select on totals to shop_app with grant option;
set role shop_app;
grant select on totals to "Shop Reports"; -- dumped with SET SESSION AUTHORIZATION
reset role;

create function refuse() returns trigger language plpgsql as $$ begin raise 'triggers must not fire on restored rows'; end $$;
create trigger refuse before insert on customers for each row execute function refuse();

select lo_from_bytea(4711, 'a receipt');
