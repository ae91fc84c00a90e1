create table audits (
  id bigserial primary key, user_type varchar, user_id bigint, event varchar not null, auditable_type varchar not null,
  auditable_id bigint not null, old_values text, new_values text, url text, created_at timestamp(0), updated_at timestamp(0)
);
-- The columns in which a differs from b, as PDO gives them. Timestamps are not audited, and PHP writes no columns as [].
create function php(a jsonb, b jsonb) returns text language sql return (
  select coalesce(jsonb_object_agg(key, case when key in ('total', 'extra', 'paid_at') then to_jsonb(value #>> '{}') else value end)::text, '[]')
  from jsonb_each(a - 'deleted_at') where value is distinct from b -> key);
create function log(event text, id bigint, o text, n text) returns void language sql as $$
  insert into audits (event, auditable_type, auditable_id, old_values, new_values, created_at)
  values (event, 'App\Models\Order', id, o, n, test_now() at time zone 'UTC') $$;
create function keep() returns trigger language plpgsql as $$
declare
  o jsonb := to_jsonb(old);
  n jsonb := to_jsonb(new);
begin
  if tg_op = 'INSERT' then
    perform log('created', new.id, '[]', php(n, null)), log('retrieved', new.id, '[]', '[]');
  elsif tg_op = 'DELETE' or n ->> 'deleted_at' is not null then
    perform log('deleted', old.id, php(o, null), '[]');
  elsif o ->> 'deleted_at' is not null then
    perform log('updated', old.id, '[]', '[]'), log('restored', old.id, '[]', php(n, null));
  else
    perform log('updated', old.id, php(o, n), php(n, o));
  end if;
  return null;
end $$;
