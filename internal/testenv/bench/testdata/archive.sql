-- Nine more of each large table, which nothing reaches.
do $$
declare
    original regclass;
    twin text;
begin
    for n in 1..9 loop
        foreach original in array '{customers, orders, order_items, audit.changes}'::regclass[] loop
            twin := format('archive%s_%s', n, replace(original::text, '.', '_'));
            execute format('create table %I as table %s', twin, original);
            execute format('alter table %I add primary key (id)', twin);
        end loop;
        execute format('create unique index on archive%s_customers (email)', n);
        execute format('create index on archive%s_orders (customer_id)', n);
        execute format('create index on archive%s_order_items (order_id)', n);
        execute format('create index on archive%s_audit_changes (ts)', n);
    end loop;
end $$;
