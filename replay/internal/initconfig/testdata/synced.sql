-- Stripe as stripe-sync-engine keeps it, and an application whose refunds name no ticket.
create schema stripe;
create table stripe.customers (id text primary key, object text, email text, name text, balance int, created int, deleted boolean);
create table stripe.charges (
  id text primary key, object text, paid boolean, "order" text, amount bigint, status text, created int, invoice text, currency text,
  customer text, refunded boolean, description text, payment_intent text, amount_refunded bigint, updated_at timestamptz
);
create table stripe.refunds (
  id text primary key, object text, amount int, charge text, created int, currency text, payment_intent text, reason text, status text
);
create table stripe.disputes (
  id text primary key, object text, amount bigint, charge text, reason text, status text, created int, updated_at timestamptz
);
create type stripe.subscription_status as enum ('active', 'canceled');
create table stripe.subscriptions (
  id text primary key, object text, status stripe.subscription_status, canceled_at int, created int, customer text,
  cancel_at int, cancel_at_period_end boolean, ended_at int, trial_end int
);
create function unix(timestamptz) returns int language sql return extract(epoch from $1);
insert into stripe.customers values ('cus_1', 'customer', 'a@example.com', null, -500, unix('2024-01-01Z'), false);
insert into stripe.charges values
  ('ch_1', 'charge', true, null, 5000, 'succeeded', unix('2024-02-01Z'), null, 'eur', 'cus_1', false, null, 'pi_1', 700, now()),
  ('ch_2', 'charge', true, null, 900, 'succeeded', unix('2024-02-01Z'), null, 'eur', 'cus_1', false, null, 'pi_2', 0, now()),
  ('ch_3', 'charge', false, null, 900, 'failed', unix('2024-02-01Z'), null, 'eur', 'cus_1', false, null, 'pi_2', 0, now());
insert into stripe.refunds values
  ('re_1', 'refund', 100, 'ch_1', unix('2024-03-01 13:00Z'), 'eur', 'pi_1', null, 'succeeded'),
  ('re_2', 'refund', 200, 'ch_1', unix('2024-03-02 13:00Z'), 'eur', 'pi_1', 'duplicate', 'succeeded'),
  ('re_3', 'refund', 400, 'ch_1', unix('2024-03-09 13:00Z'), 'eur', 'pi_1', null, 'succeeded');
insert into stripe.disputes values ('dp_1', 'dispute', 900, 'ch_2', 'fraudulent', 'lost', unix('2024-02-20Z'), '2024-03-15Z');
insert into stripe.subscriptions values -- asked for before ticket 2, and ended after ticket 3
  ('sub_1', 'subscription', 'canceled', unix('2024-03-02Z'), unix('2024-01-01Z'), 'cus_1', unix('2024-03-10Z'), true, unix('2024-03-10Z'), null);

create table customers (id int primary key);
create table tickets (id int primary key, customer_id int references customers, created_at timestamptz);
create table refunds (id int primary key, customer_id int references customers, charge_id text, amount int, created_at timestamptz);
insert into customers values (1), (2);
insert into tickets values (1, 1, '2024-03-01 12:00Z'), (2, 1, '2024-03-02 12:00Z'), (3, 2, '2024-03-02 12:30Z'), (4, 1, '2024-03-20Z');
insert into refunds values
  (1, 1, 'ch_1', 100, '2024-03-01 13:00Z'),
  (2, 1, 'ch_1', 200, '2024-03-02 13:00Z'), -- within the windows of tickets 1 and 2, and just after another customer's ticket
  (3, 1, 'ch_1', 400, '2024-03-09 13:00Z'); -- within no window
