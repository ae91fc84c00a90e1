create schema audit;
create type audit.operation as enum ('INSERT', 'UPDATE', 'DELETE', 'TRUNCATE');
create table audit.record_version (
  id bigserial primary key, record_id uuid, old_record_id uuid, op audit.operation not null, ts timestamptz not null,
  table_oid oid not null, table_schema name not null, table_name name not null, record jsonb, old_record jsonb
);
create function keep() returns trigger language plpgsql as $$
begin
  insert into audit.record_version (op, ts, table_oid, table_schema, table_name, record, old_record)
  values (tg_op::audit.operation, test_now(), tg_relid, tg_table_schema, tg_table_name, to_jsonb(new), to_jsonb(old));
  return null;
end $$;
