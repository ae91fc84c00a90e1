create table customers (id int primary key, email text unique, name text);
insert into customers values (1, 'zelda.now@post.test', 'Zelda Married'), (2, 'other@post.test', 'Otto Other');
create table customer_log (at timestamptz, old jsonb);
insert into customer_log values ('2026-04-01 12:00Z', '{"id": 1, "email": "zelda.then@post.test", "name": "Zelda Maiden"}');
create table page_views (url text);
insert into page_views values ('/');
create materialized view names as select name from customers;

create role snapshot_staff;
create role snapshot_support in role snapshot_staff;
alter table customers enable row level security;
create policy first_only on customers to snapshot_staff using (id = 1);
