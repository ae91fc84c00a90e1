create table shop_historicalorder (
  like shop_order, history_id serial primary key, history_date timestamptz not null,
  history_change_reason varchar, history_type varchar(1) not null, history_user_id int
);
create function keep() returns trigger language plpgsql as $$
begin
  insert into shop_historicalorder
  select (coalesce(new, old)).*, nextval('shop_historicalorder_history_id_seq'), test_now(), null,
         case tg_op when 'INSERT' then '+' when 'UPDATE' then '~' else '-' end, null;
  return null;
end $$;
