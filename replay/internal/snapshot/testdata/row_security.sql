create role postgres superuser login;
create role keeper;
create role clerk login in role pg_execute_server_program;
create role trainee in role clerk;
create role outsider;
create role auditor bypassrls in role pg_read_all_data;
grant create on schema public to keeper, outsider;

set role keeper;
create table permitted as select generate_series(1, 2) as id;
create table restricted as table permitted;
create table by_tenant as table permitted;
alter table permitted enable row level security;
alter table restricted enable row level security;
alter table by_tenant enable row level security;
create policy clerks on permitted to clerk using (true);
create policy everyone on restricted using (true);
create policy only_first on restricted as restrictive to clerk using (id = 1);
create policy tenant on by_tenant using (id::text = current_setting('app.tenant', true));
grant select on permitted, restricted, by_tenant to clerk;
grant select on permitted to outsider;
create function secret() returns bigint language sql security definer as 'select count(*) from public.restricted';
revoke execute on function secret from public;

set role outsider;
create view outsiders_view as table permitted;
grant select on outsiders_view to clerk;

set role postgres;
create view superusers_view as table restricted;
grant select on superusers_view to clerk;
create function through_superuser() returns bigint language sql security definer as 'select public.secret()';
reset role;
