-- How Rails serializes a column's value, in an application whose zone is one hour east of UTC.
create function rails_json(name text, value jsonb) returns jsonb language sql return case
  when value = 'null' then value
  when name = 'total' then to_jsonb(value #>> '{}')
  when name = 'paid_at' then to_jsonb(to_char((value #>> '{}')::timestamp + '1 hour', 'YYYY-MM-DD"T"HH24:MI:SS.MS"+01:00"'))
  else value end;
create function rails_yaml(name text, value jsonb, indent text) returns text language sql return case
  when value = 'null' then ''
  when name = 'total' then format(' !ruby/object:BigDecimal 18:%se-2', ((value #>> '{}')::numeric * 100)::bigint)
  when name = 'paid_at' then format(
    E' !ruby/object:ActiveSupport::TimeWithZone\n%1$sutc: %2$s.000000000 Z\n%1$szone: !ruby/object:ActiveSupport::TimeZone\n'
    '%1$s  name: Europe/Amsterdam\n%1$stime: %3$s.000000000 Z',
    indent, (value #>> '{}')::timestamp, (value #>> '{}')::timestamp + '1 hour')
  when name = 'status' then ' ' || (value #>> '{}')
  else ' ' || value::text end;
create function json_row(r jsonb) returns jsonb language sql
  return (select jsonb_object_agg(key, rails_json(key, value)) from jsonb_each(r));
create function yaml_row(r jsonb) returns text language sql
  return (select E'---\n' || string_agg(key || ':' || rails_yaml(key, value, '  ') || E'\n', '') from jsonb_each(r));
create function json_pairs(o jsonb, n jsonb) returns jsonb language sql return (
  select jsonb_object_agg(key, jsonb_build_array(rails_json(key, value), rails_json(key, n -> key)))
  from jsonb_each(o) where value <> n -> key);
create function yaml_pairs(o jsonb, n jsonb) returns text language sql return (
  select E'---\n' || string_agg(format(E'%s:\n-%s\n-%s\n', key, rails_yaml(key, value, '  '), rails_yaml(key, n -> key, '  ')), '')
  from jsonb_each(o) where value <> n -> key);
create function rails_event(op text) returns text language sql
  return case op when 'INSERT' then 'create' when 'UPDATE' then 'update' else 'destroy' end;
