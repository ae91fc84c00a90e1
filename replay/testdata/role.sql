create schema billing;
create table billing.invoices (id serial primary key, total int);
create sequence ticket_numbers;
create table notes (id int generated always as identity primary key, number bigint default nextval('ticket_numbers'));
create table orders (id int primary key, status text, total int);
insert into orders values (1, 'paid', 10);
create table people (name text, salary int);
insert into people values ('a', 100);
create table secrets (word text);
insert into secrets values ('swordfish');
grant select on secrets to public;
grant all on secrets to support;
create view secret_count as select count(*) from secrets;

create function plain() returns int language sql as 'select 1';
create function withdrawn() returns int language sql as 'select 2';
revoke execute on function withdrawn from public;
create function lent() returns text language sql security definer as 'select word from public.secrets';
create function allowed(int) returns text language sql security definer as 'select public.lent()';
create function allowed(text) returns text language sql security definer as 'select $1';

create table documents (id int, tenant text, draft boolean);
insert into documents values (1, 'acme', false), (2, 'acme', true), (3, 'other', false);
create function is_mine(tenant text) returns boolean language plpgsql security definer as $$
begin
    return is_mine.tenant = current_setting('app.tenant') and exists (select from public.secrets);
end
$$;
create function is_ours(tenant text) returns boolean language sql security definer as 'select public.is_mine(tenant)';
alter table documents enable row level security;
create policy mine on documents to support using (is_mine(tenant));
create policy final on documents as restrictive to support using (not draft);
create policy everything on documents to managers using (true);
