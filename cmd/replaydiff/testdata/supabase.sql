-- A shop on a database shaped as Supabase sets one up. Its extensions are real ones under Supabase's names, which no server here has.
create role anon noinherit;
create role authenticated noinherit;
create role service_role noinherit bypassrls;
create role authenticator noinherit login in role anon, authenticated, service_role;
create role supabase_admin superuser;
create role supabase_auth_admin noinherit createrole;
create role project_owner login password 'a-made-up-password' bypassrls in role anon, authenticated, service_role, pg_read_all_data;

create schema extensions;
create extension "uuid-ossp" schema extensions;
create extension pgcrypto schema extensions;
create schema graphql;
create extension tsm_system_time schema graphql;
create schema vault;
create extension tsm_system_rows schema vault;
create table vault.secrets (id uuid primary key default gen_random_uuid(), secret text);
insert into vault.secrets (secret) values ('swordfish');
alter extension tsm_system_rows add table vault.secrets;
grant select on vault.secrets to service_role;
update pg_extension set extname = 'pg_graphql' where extname = 'tsm_system_time';
update pg_extension set extname = 'supabase_vault', extconfig = array['vault.secrets'::regclass], extcondition = '{""}'
where extname = 'tsm_system_rows';
create function extensions.pgrst_ddl_watch() returns event_trigger language plpgsql as $$ begin notify pgrst, 'reload schema'; end $$;
create event trigger pgrst_ddl_watch on ddl_command_end execute function extensions.pgrst_ddl_watch();
create publication supabase_realtime;

create schema auth authorization supabase_admin;
create table auth.users (
    id uuid primary key, email text, encrypted_password text, recovery_token text, created_at timestamptz, updated_at timestamptz,
    confirmation_token varchar(255), email_change varchar(255), phone text, raw_user_meta_data jsonb
);
create table auth.sessions (id uuid primary key, user_id uuid references auth.users, user_agent text, created_at timestamptz);
create function auth.uid() returns uuid language sql stable as $$
    select (nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub')::uuid
$$;
alter table auth.users owner to supabase_auth_admin, enable row level security;
alter table auth.sessions owner to supabase_auth_admin, enable row level security;
grant usage on schema public, auth, extensions to anon, authenticated, service_role, supabase_auth_admin;
grant create on schema public to project_owner;
insert into auth.users
select md5(n::text)::uuid, 'buyer' || n || '@shop.example', '$2a$10$' || repeat(md5(n::text), 2), md5('t' || n), '2025-01-01', '2025-01-01'
from generate_series(1, 2) n;

create table auth.refresh_tokens (id bigint primary key, token varchar(255), user_id uuid references auth.users, created_at timestamptz);
create table auth.mfa_amr_claims (id uuid primary key, authentication_method text, created_at timestamptz);
create schema realtime;
create table realtime.messages (id int primary key, recipient text, subject text, inserted_at timestamp);
create table realtime.subscription (id bigint primary key, stripe_id text, created_at timestamp);
create schema storage;
create table storage.objects (id uuid primary key, name text, owner uuid references auth.users, created_at timestamptz);

set role project_owner;
alter default privileges in schema public grant all on tables to anon, authenticated, service_role;
create table orders (
    id uuid primary key default extensions.uuid_generate_v4(), user_id uuid, stripe_charge_id text, amount_cents int, currency text,
    created_at timestamptz
);
create table support_tickets (id bigint primary key, user_id uuid, order_id uuid references orders, body text, created_at timestamptz);
create table refunds (
    id bigint primary key, ticket_id bigint references support_tickets, stripe_charge_id text, amount_cents int, created_at timestamptz
);
insert into orders (user_id, stripe_charge_id, amount_cents, currency, created_at)
select md5(n::text)::uuid, 'ch_3Qabcdefghijklmnopqrstu' || n, 2000 * n, 'eur', '2025-02-01' from generate_series(1, 2) n;
insert into support_tickets
select amount_cents / 2000, user_id, id, 'My cup arrived broken. Could I have my money back?', '2025-03-01' from orders;
insert into refunds select amount_cents / 2000, amount_cents / 2000, stripe_charge_id, amount_cents, '2025-03-02' from orders;
alter table orders enable row level security;
alter table support_tickets enable row level security;
alter table refunds enable row level security;
create policy own on orders for select to authenticated using (user_id = (select auth.uid()));
create policy own on support_tickets to authenticated using (user_id = auth.uid());
reset role;
alter table orders add foreign key (user_id) references auth.users;
alter table support_tickets add foreign key (user_id) references auth.users;
alter table support_tickets add photo uuid references storage.objects;
create table profiles (id uuid primary key references auth.users, full_name text, created_at timestamptz);
insert into profiles values (md5('1')::uuid, 'Pat Doe', '2025-01-01'), (md5('2')::uuid, 'Kim Roe', '2025-01-01');
alter table profiles owner to project_owner, enable row level security;
