-- Each ticket is named after what the leak check meets on it.
create table tickets (id text primary key);
insert into tickets values ('visible'), ('rewound'), ('hidden table'), ('hidden column'), ('computed'), ('unchecked'), ('bare row'),
    ('updated'), ('update rewound'), ('update partly rewound'), ('update hidden'), ('failing'),
    ('time nearly equal'), ('time moved'), ('touched since'), ('touched before');

create table notes (ticket text, body text, secret text, created_at timestamptz);
insert into notes select id, 'yes', 'yes', '2024-01-01' from tickets;
update notes set created_at = '2024-03-01' where ticket = 'rewound';
create table calls as select 'hidden table' as ticket, 'yes' as body;

create table orders (id int primary key, status text, note text, margin int, due timestamp, updated_at timestamptz);
insert into orders select generate_series(1, 8), 'refunded', 'sorry', 5, '2024-02-05 10:00:00.120', '2024-06-01';
update orders set updated_at = '2024-01-01' where id = 8;
create table events (ticket text, id int, new jsonb, old jsonb);
insert into events values
    ('updated', 1, '{"status": "refunded"}', '{}'),
    ('update rewound', 2, '{"status": "refunded"}', '{"status": "paid"}'),
    ('update partly rewound', 3, '{"status": "refunded", "note": "sorry"}', '{"status": "paid"}'),
    ('update hidden', 4, '{"margin": 5}', '{}'),
    ('time nearly equal', 5, '{"status": "refunded", "due": "2024-02-05 10:00:00.131"}', '{}'),
    ('time moved', 6, '{"status": "refunded", "due": "2024-02-06 10:00"}', '{}'),
    ('touched since', 7, '{"status": "refunded", "updated_at": "2024-02-02"}', '{}'),
    ('touched before', 8, '{"status": "refunded", "updated_at": "2024-02-02"}', '{}');

create table divisors as select 1 as n;
