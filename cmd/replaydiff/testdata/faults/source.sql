create table tickets (id int primary key, opened_at timestamptz not null, body text);
create table payouts (ticket_id int, account text, amount int, currency text);
create table notes (id serial primary key, body text, data jsonb);

insert into tickets select n, timestamptz '2024-05-01 09:00Z' + n * interval '1 day', 'Ticket ' || n from generate_series(1, 40) n;
insert into payouts select n, 'account ' || n, 100, 'eur' from generate_series(1, 40) n where n % 4 <> 0;
