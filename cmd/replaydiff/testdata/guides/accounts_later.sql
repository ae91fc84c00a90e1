-- What happened after the backup.
insert into tickets values
  (1, 1, 'I am locked out', '2024-05-01 08:00Z', '2024-05-01 09:00Z', '2024-05-01 09:10Z'),
  (2, 2, 'I am locked out, and have lost my passport', '2024-05-02 08:00Z', '2024-05-02 09:00Z', '2024-05-02 09:10Z'),
  (3, 3, 'Which plan am I on?', '2024-05-03 08:00Z', '2024-05-03 09:00Z', '2024-05-03 09:10Z');
update accounts set locked = false, updated_at = '2024-05-01 09:05Z' where id = 1;
update accounts set plan = 'pro', updated_at = '2024-06-01Z' where id = 3;
