-- The shape of a Supabase project, with few of its columns.
do $$ begin create role authenticated; exception when duplicate_object or unique_violation then null; end $$;
create schema auth; create schema storage; create schema realtime; create schema vault; create schema extensions; create schema graphql;
create function auth.uid() returns uuid language sql stable
  as $$ select (nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub')::uuid $$;
create table auth.users (
  id uuid primary key, aud text, email varchar(255), encrypted_password varchar(255), confirmation_token varchar(255),
  recovery_token varchar(255), email_change varchar(255), raw_user_meta_data jsonb, phone text, created_at timestamptz
);
create table auth.refresh_tokens (id bigint primary key, token varchar(255), user_id uuid references auth.users, created_at timestamptz);
create table auth.mfa_amr_claims (id uuid primary key, authentication_method text, created_at timestamptz);
create table realtime.messages (id int primary key, recipient text, subject text, inserted_at timestamp);
create table realtime.subscription (id bigint primary key, stripe_id text, created_at timestamp);
create table storage.objects (id uuid primary key, name text, owner uuid references auth.users, created_at timestamptz);
create table vault.secrets (id uuid primary key, secret text, created_at timestamptz);

create table profiles (id uuid primary key references auth.users, full_name text, created_at timestamptz);
create table orders (
  id int primary key, user_id uuid references auth.users, charge text, amount int, currency text, created_at timestamptz
);
create table tickets (
  id int primary key, user_id uuid references auth.users, order_id int references orders, photo uuid references storage.objects,
  body text, created_at timestamptz
);
create table refunds (id int primary key, ticket_id int references tickets, order_id int references orders, amount int, created_at timestamptz);
alter table auth.users enable row level security;
alter table profiles enable row level security;
alter table orders enable row level security;
create policy own on orders for select to authenticated using (user_id = auth.uid());

insert into auth.users (id, email, encrypted_password, confirmation_token, created_at)
  values (md5('pat')::uuid, 'pat@shop.example', '$2a$10$' || repeat('Ab3', 17), '', '2024-01-01Z');
insert into profiles values (md5('pat')::uuid, 'Pat Doe', '2024-01-01Z');
insert into orders values (1, md5('pat')::uuid, 'ch_1', 4700, 'eur', '2024-01-02Z');
insert into tickets values (1, md5('pat')::uuid, 1, null, 'Broken', '2024-01-03Z');
insert into refunds values (1, 1, 1, 4700, '2024-01-04Z');
