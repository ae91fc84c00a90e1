create table orders (id int primary key, gone int, status text, total int, "Odd :relid 1" text);
alter table orders drop column gone;
create table people (id int primary key, name text, salary int);
create table members (name text);
create table documents (id int, owner text);
create table notes (id serial primary key, body text);
create table events (id int generated always as identity, body text);
create table stock (id int primary key, amount int, updated_at timestamptz);
create table stock_log (body text);
create schema billing;
create table billing.invoices (id int, total int);

insert into orders values (1, 'paid', 10);
insert into stock values (1, 5);

create view open_orders as select id, status from orders;
alter table documents enable row level security;
create policy own on documents using (owner in (select name from members));

create function touch() returns trigger language plpgsql as $$ begin new.updated_at = now(); return new; end $$;
create trigger touch before update on stock for each row execute function touch();
create function log_removal() returns trigger language plpgsql as $$ begin insert into stock_log values ('gone'); return null; end $$;
create trigger log_removal after delete on stock for each row execute function log_removal();

create function payroll() returns bigint language sql security definer as 'select sum(salary) from public.people';
create function headcount() returns bigint language plpgsql as 'begin return (select count(*) from people); end';
