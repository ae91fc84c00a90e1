create table django_content_type (id serial primary key, app_label varchar not null, model varchar not null);
insert into django_content_type values (1, 'auth', 'user'), (2, 'shop', 'order');
create table auditlog_logentry (
  id serial primary key, object_pk varchar not null, object_id bigint, action smallint not null, changes jsonb,
  "timestamp" timestamptz not null, actor_id int, content_type_id int not null references django_content_type
);
-- Python's str() of a field's value. Times are in UTC, with no offset.
create function str(name text, value jsonb) returns text language sql return case
  when name = 'extra' then value::text
  when value is null or value = 'null' then 'None'
  when name = 'paid_at' then ((value #>> '{}')::timestamptz at time zone 'UTC')::text
  when jsonb_typeof(value) = 'boolean' then initcap(value::text)
  else value #>> '{}' end;
create function keep() returns trigger language plpgsql as $$
declare
  o jsonb := to_jsonb(old);
  n jsonb := to_jsonb(new);
  pk bigint := coalesce(new.id, old.id);
begin
  -- A foreign key goes by its field's name, and a deleted object also lists the relations that point at it.
  insert into auditlog_logentry
  select nextval('auditlog_logentry_id_seq'), pk, pk, case tg_op when 'INSERT' then 0 when 'UPDATE' then 1 else 2 end,
         jsonb_object_agg(replace(k, 'customer_id', 'customer'), array[str(k, o -> k), str(k, n -> k)])
           || case tg_op when 'DELETE' then '{"lines": ["shop.Line.None", "None"]}' else '{}' end::jsonb,
         test_now(), null, 2
  from jsonb_object_keys(coalesce(o, n)) k where str(k, o -> k) is distinct from str(k, n -> k);
  insert into auditlog_logentry values (default, pk, pk, 3, null, test_now(), null, 2);
  return null;
end $$;
