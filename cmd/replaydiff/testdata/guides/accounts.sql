-- The production database of docs/guides/no-audit-table.md, on the day of its backup.
create table accounts (id int primary key, plan text, locked boolean not null default false, created_at timestamptz, updated_at timestamptz);
create table tickets (
  id int primary key, account_id int references accounts, body text, created_at timestamptz, picked_up_at timestamptz, closed_at timestamptz
);
insert into accounts select n, 'basic', n <> 3, '2024-01-01Z', '2024-04-01Z' from generate_series(1, 4) n;
