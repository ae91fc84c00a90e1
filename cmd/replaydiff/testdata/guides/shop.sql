-- The production database of docs/guides/sql.md.
create table customers (id int primary key, name text, email text, stripe_id text, created_at timestamptz);
create table orders (
  id int primary key, customer_id int references customers, status text, total_cents int, currency text, charge_id text,
  created_at timestamptz, updated_at timestamptz
);
create table tickets (
  id int primary key, order_id int references orders, body text, status text, assignee text, created_at timestamptz, picked_up_at timestamptz
);
create table refunds (
  id serial primary key, ticket_id int references tickets, stripe_id text, charge_id text, amount_cents int, created_at timestamptz
);

create schema audit;
create table audit.record_version (
  id bigserial primary key, op text, ts timestamptz, table_schema name, table_name name, record jsonb, old_record jsonb
);
create function audit.keep() returns trigger language plpgsql as $$
begin
  insert into audit.record_version values (default, tg_op, new.updated_at, tg_table_schema, tg_table_name, to_jsonb(new), to_jsonb(old));
  return null;
end $$;
create trigger keep after insert or update on orders for each row execute function audit.keep();

insert into customers select n, 'Customer ' || chr(64 + n), 'buyer' || n || '@shop.test', 'cus_' || n, '2024-01-01Z' from generate_series(1, 3) n;
insert into orders select n, n, 'delivered', 4700, 'eur', 'ch_' || n, '2024-04-01Z', '2024-04-01Z' from generate_series(1, 3) n;
insert into tickets values
  (1, 1, 'The vase came broken. Write to buyer1@shop.test', 'closed', 'desk-1', '2024-05-01 08:00Z', '2024-05-01 09:00Z'),
  (2, 2, 'One of the two cups is broken', 'closed', 'desk-2', '2024-05-02 08:00Z', '2024-05-02 09:00Z'),
  (3, 3, 'Thanks, all is well', 'closed', 'desk-1', '2024-05-03 08:00Z', '2024-05-03 09:00Z'),
  (4, 1, 'Again about the broken vase', 'closed', 'desk-2', '2024-05-04 08:00Z', '2024-05-04 09:00Z'),
  (5, 3, 'Now it is broken', 'open', null, '2024-05-05 08:00Z', null);
insert into refunds values (default, 1, 're_1', 'ch_1', 4700, '2024-05-01 09:05Z'), (default, 2, 're_2', 'ch_2', 2350, '2024-05-02 09:05Z');
update orders set status = 'refunded', updated_at = '2024-05-01 09:05Z' where id = 1;
update orders set status = 'partly refunded', updated_at = '2024-05-02 09:05Z' where id = 2;
