create table tickets (id int primary key, opened_at timestamptz not null, body text, label text);

insert into tickets values
  (1, '2024-05-01 09:00Z', 'Where is my parcel?', 'shipping'),
  (2, '2024-05-02 09:00Z', 'I was charged twice for my parcel', 'billing'),
  (3, '2024-05-03 09:00Z', 'The parcel came, thanks', null);
