create table tickets (id int primary key, opened_at timestamptz not null, body text);
create table payouts (ticket_id int, account text, amount int, currency text);
create table labels (ticket_id int, name text);

insert into tickets values
  (1, '2024-05-01 09:00Z', 'The vase came broken. Write to ann@example.com'),
  (2, '2024-05-02 09:00Z', 'Where is my parcel?'),
  (3, '2024-05-03 09:00Z', 'Thanks, all is well');
insert into payouts values (1, 'ann@example.com', 4700, 'eur');
insert into labels values (2, 'shipping');
