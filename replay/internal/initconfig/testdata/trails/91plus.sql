create schema extensions;
create extension hstore schema extensions;
create schema audit;
create table audit.logged_actions (
  event_id bigserial primary key, schema_name text not null, table_name text not null, relid oid not null,
  action_tstamp_tx timestamptz not null, action_tstamp_stm timestamptz not null, action_tstamp_clk timestamptz not null,
  action text not null, row_data extensions.hstore, changed_fields extensions.hstore, statement_only boolean not null
);
create function keep() returns trigger language plpgsql set search_path = public, extensions as $$
begin
  insert into audit.logged_actions values (
    default, tg_table_schema, tg_table_name, tg_relid, test_now(), test_now(), test_now(), left(tg_op, 1),
    case tg_op when 'INSERT' then hstore(new) else hstore(old) end,
    case tg_op when 'UPDATE' then hstore(new) - hstore(old) end, false);
  return null;
end $$;
