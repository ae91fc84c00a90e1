-- A shop of any size, about 2 kB an order. The settings bench.* give the numbers of orders, cases and changes.
-- Orders are older than every case. Each case was refunded, and the changes fall between the cases.
create view size as
select current_setting('bench.orders')::int as orders, current_setting('bench.cases')::int as cases,
       current_setting('bench.changes')::int as changes, timestamptz '2025-06-01 00:00Z' as opened;

create table customers as
select n as id, 'customer' || n || '@example.com' as email, 'Customer ' || n as name, 'cus_' || left(md5('c' || n), 14) as stripe_id,
       repeat(md5(n::text), 3) as address
from size, generate_series(0, orders / 4) n;

create table orders as
select n as id, n / 4 as customer_id, 'ch_' || left(md5('o' || n), 24) as charge_id, 1000 + n % 9000 as total, 'eur' as currency,
       case when n <= cases then 'refunded' else 'delivered' end as status, 0 as views,
       md5('a' || n) || ' ' || md5('b' || n) || ', leave it with the neighbours if nobody is at home' as note,
       opened - interval '700 days' * n / orders as created_at
from size, generate_series(1, orders) n;

create table order_items as
select id * 3 + line as id, id as order_id, 'SKU-' || (id * 7 + line) % 5000 as sku, 1 + line as quantity, total / 3 as price,
       'Merino wool sweater, ' || md5(id || '/' || line) || ', navy, with a round neck and long sleeves' as title, created_at
from orders, generate_series(0, 2) line;

create table tickets as
select n as id, n as order_id, opened + interval '30 days' * n / cases as picked_up_at,
       'Hello, my order ' || n || ' arrived broken. Could I have my money back, please?' as body
from size, generate_series(1, cases) n;

create table refunds as
select t.id, t.id as ticket_id, 're_' || left(md5('r' || t.id), 24) as stripe_id, charge_id, total as amount,
       picked_up_at + interval '1 minute' as created_at
from tickets t join orders o on o.id = order_id;

create table sent_emails as
select t.id, t.id as ticket_id, email as recipient, 'Your refund' as subject,
       'We are sorry that order ' || o.id || ' arrived broken. We have refunded it, and you will have the money within five days.' as body
from tickets t join orders o on o.id = order_id join customers c on c.id = customer_id;

create schema audit;
create table audit.changes (id bigserial, ts timestamptz default now(), table_name text, op text, row_id int, old jsonb, new jsonb);

insert into audit.changes (ts, table_name, op, row_id, old, new)
select created_at, 'orders', 'INSERT', id, null, to_jsonb(o) from orders o
union all
select created_at, 'customers', 'UPDATE', c.id, to_jsonb(c), to_jsonb(c) from orders o join customers c on c.id = customer_id
union all
select created_at, 'orders', 'UPDATE', id, '{"status": "delivered"}', '{"status": "refunded"}' from refunds
union all
select opened + interval '30 days' * n / changes, 'orders', 'UPDATE', 1 + n % orders, jsonb_build_object('views', n), '{"views": 0}'
from size, generate_series(1, changes) n;

drop view size;

alter table customers add primary key (id), add unique (email);
alter table orders add primary key (id), add foreign key (customer_id) references customers;
alter table order_items add primary key (id), add foreign key (order_id) references orders;
alter table tickets add primary key (id), add foreign key (order_id) references orders;
alter table refunds add primary key (id), add foreign key (ticket_id) references tickets;
alter table sent_emails add primary key (id), add foreign key (ticket_id) references tickets;
alter table audit.changes add primary key (id);
create index on orders (customer_id);
create index on order_items (order_id);
create index on audit.changes (ts);

create function audit.record() returns trigger language plpgsql security definer as $$
begin
    insert into audit.changes (table_name, op, row_id, old, new) values (tg_table_name, tg_op, new.id, to_jsonb(old), to_jsonb(new));
    return null;
end $$;
create trigger record after insert or update on orders for each row execute function audit.record();
