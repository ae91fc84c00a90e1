-- Grows the shop until the agent's tables are a tenth of it, and makes a function that takes it back to a moment.
create function agents_share() returns float8 language sql as $$
    select sum(pg_total_relation_size(oid)) filter (where relname in ('orders', 'order_items', 'customers'))::float8 / sum(pg_total_relation_size(oid))
    from pg_class where relkind = 'r' and relnamespace::regnamespace::text in ('public', 'audit')
$$;

create table page_views (like public.order_items including all);
create index on page_views (order_id);

do $$ begin
    for round in 1..100 loop
        exit when agents_share() <= 0.1;
        insert into page_views
        select id + round * (select max(id) from order_items), order_id, sku, quantity, price, title, created_at from order_items;
    end loop;
end $$;

create function go_back(moment timestamptz) returns void language sql set session_replication_role = replica as $$
    update orders set status = 'delivered' where id in (select id from refunds where created_at > moment);
    update orders set views = (old ->> 'views')::int
    from (select distinct on (row_id) row_id, old from audit.changes where ts > moment and old ? 'views' order by row_id, ts) first
    where id = row_id;
    delete from sent_emails where id in (select id from refunds where created_at > moment);
    delete from refunds where created_at > moment;
$$;
