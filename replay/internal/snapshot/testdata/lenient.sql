-- Rows and functions that production takes, and that a plain pg_restore does not.
create schema ext;
create schema app;
create extension unaccent schema ext;
alter database :database set search_path = public, app, ext;
set search_path = public, app, ext;

create function app.tidy(text) returns text language sql immutable as $$ select unaccent($1) $$;
create function plain(text) returns text language sql immutable as $$ select lower(tidy($1)) $$;
create function fits(text) returns boolean language plpgsql stable as $$ begin return length(tidy($1)) < 10; end $$;
create domain short as text check (fits(value));
create table people (id int primary key, name short check (fits(name)), slug text generated always as (plain(name)) stored);
create unique index on people (plain(name));
insert into people values (1, 'Zoë');
create materialized view slugs as select fits(name) from people;

-- A check that reads a table whose rows load later, on a table with partitions.
create table zones (name text);
insert into zones values ('EU');
create function is_zone(text) returns boolean language sql stable as $$ select $1 in (select name from zones) $$;
create table addresses (zone text check (is_zone(zone))) partition by list (zone);
create table addresses_rest partition of addresses default;
insert into addresses values ('EU');

-- A rule that became stricter after the row was written, in a table's check and in a domain's.
create function allowed(int) returns boolean language sql as $$ select true $$;
create domain rate as int check (allowed(value));
create table coupons (percent int check (allowed(percent)), rate rate);
create table old_coupons () inherits (coupons);
insert into old_coupons values (90, 90);
create or replace function allowed(int) returns boolean language sql as $$ select $1 <= 50 $$;

-- An orphan, which came in while triggers were off.
create table orders (person int references people);
set session_replication_role = replica;
insert into orders values (404);
reset session_replication_role;
