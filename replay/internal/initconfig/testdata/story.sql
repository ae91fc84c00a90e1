-- What happens to an order table after the case's moment, 2024-03-01 12:00 UTC.
-- Each library's script has defined the table, and a trigger that fills its trail as the library does.
set test.now = '2024-03-02 09:00:00Z';
update :orders set status = 'refunded', total = 0, gift = true, customer_id = 8, note = 'sorry', paid_at = null, extra = '{"b": 2}' where id = 1;
update :orders set status = 'closed' where id = 1; -- in the same instant
insert into :orders (id, status, total, gift, customer_id) values (4, 'new', 5, false, 7);
set test.now = '2024-03-03 09:00:00Z';
update :orders set status = 'paid', note = 'x' where id = 4;
update :orders set note = null, total = 1 where id = 2;
set test.now = '2024-03-04 09:00:00Z';
delete from :orders where id in (2, 3);
