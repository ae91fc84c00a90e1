create table versions (
  id bigserial primary key, item_type varchar not null, item_id bigint not null, event varchar not null,
  whodunnit varchar, object :type, created_at timestamp
);
create function keep() returns trigger language plpgsql as $$
begin
  insert into versions values (
    default, 'Order', coalesce(new.id, old.id), rails_event(tg_op), null, :format_row(to_jsonb(old)), test_now() at time zone 'UTC');
  return null;
end $$;
