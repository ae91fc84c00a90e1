-- A shop whose history the test plays forward. Each table is rewound in another way.
create type status as enum ('open', 'paid', 'refunded');
create table orders (
    id int generated always as identity primary key,
    code text unique,
    status status not null default 'open',
    total numeric(8, 2),
    doubled numeric generated always as (total * 2) stored,
    tags text[],
    details jsonb,
    receipt bytea
);
create table lines (order_id int references orders on delete cascade, position int, weight float8, primary key (order_id, position));
create table messages (id serial primary key, body text, created_at timestamptz);
create table coupons (id int primary key, used_at timestamptz);
insert into coupons select generate_series(1, 50);
create materialized view totals as select status, sum(total) from orders group by status;

create table audit (seq serial, at timestamptz, relation text, op text, key jsonb, old jsonb);
create function audit() returns trigger language plpgsql security definer as $$
begin
    insert into public.audit (at, relation, op, key, old)
    select coalesce(current_setting('shop.now', true)::timestamptz, now()), tg_table_name, tg_op, jsonb_object_agg(key, value), to_jsonb(old)
    from jsonb_each(coalesce(to_jsonb(new), to_jsonb(old)))
    where key = any (tg_argv);
    return null;
end
$$;
create trigger audit after insert or update or delete on orders for each row execute function audit('id');
create trigger audit after insert or update or delete on lines for each row execute function audit('order_id', 'position');

create table tickets (id int primary key, at timestamptz);

-- All changes of one step have the same time, so that only seq can order them.
create procedure step(n int) language plpgsql as $$
declare
    moment timestamptz := timestamptz '2024-03-30 12:00Z' + n * interval '1 hour';
    newest int;
begin
    perform set_config('shop.now', moment::text, true);
    -- Codes are used again, so a row can come back only once its successor is gone.
    delete from orders where code = 'c' || n % 7;
    insert into orders (code, total, tags, details, receipt)
    values ('c' || n % 7, n * 1.25, array['a"b', null, n::text], jsonb_build_object('n', n, 'é', '[1]'::jsonb), sha256(n::text::bytea))
    returning id into newest;
    insert into lines select newest, i, 0.1::float8 * n + i from generate_series(1, 1 + n % 3) i;
    update orders set status = 'paid', total = total + 1 where id % 3 = n % 3;
    update orders set status = 'refunded', details = null where id % 6 = n % 6;
    update lines set position = position + 10 where order_id = newest - 2;
    insert into messages (body, created_at) values ('message ' || n, moment);
    update coupons set used_at = moment where id = n;
    refresh materialized view totals;
    insert into tickets values (n, moment);
end
$$;
