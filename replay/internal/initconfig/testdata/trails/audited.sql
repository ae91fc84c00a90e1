create table audits (
  id bigserial primary key, auditable_id int, auditable_type varchar, user_id int, action varchar,
  audited_changes :type, version int default 0, created_at timestamp
);
create function keep() returns trigger language plpgsql as $$
begin
  insert into audits (auditable_id, auditable_type, action, audited_changes, created_at) values (
    coalesce(new.id, old.id), 'Shop::Order', rails_event(tg_op),
    case tg_op when 'UPDATE' then :format_pairs(to_jsonb(old), to_jsonb(new))
               else :format_row(coalesce(to_jsonb(new), to_jsonb(old)) - 'id') end,
    test_now() at time zone 'UTC');
  return null;
end $$;
