select concat_ws(E'\n',
    (select array_agg(c order by id) from customers c),
    (select array_agg((tableoid::regclass, o) order by id) from orders o),
    (select array_agg(odd) from "Odd Schema"."a ""b"" c" odd),
    (select orders from doubled),
    (select array_agg((sequencename, last_value) order by sequencename) from pg_sequences),
    (select array_agg(indexdef order by indexname) from pg_indexes where schemaname = 'public'),
    (select array_agg(conname order by conname) from pg_constraint where connamespace = 'public'::regnamespace),
    (select array_agg(tgname) from pg_trigger where not tgisinternal),
    (select relowner::regrole from pg_class where relname = 'customers'),
    has_column_privilege('Shop Reports', 'customers', 'id', 'select'),
    has_column_privilege('Shop Reports', 'customers', 'email', 'select'),
    lo_get(4711)
)
