-- What happens to an order table before the case's moment, and must stay.
set test.now = '2024-02-01 09:00:00Z';
insert into :orders (id, status, total, gift, customer_id, note, paid_at, extra) values
  (1, 'new', 47.50, false, 7, null, '2024-02-01 08:30:15Z', '{"a": [1, "x"]}'),
  (2, 'paid', 1200.00, true, 7, 'it''s "fragile": 007', '2024-02-01 23:45:00Z', null),
  (3, 'new', 0.99, false, 8, 'über', null, null);
set test.now = '2024-02-10 09:00:00Z';
update :orders set status = 'paid' where id = 1;
