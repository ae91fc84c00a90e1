select ts as at, id as seq, table_schema || '.' || table_name as "table", op, old_record as old, false as json_as_text,
       (select jsonb_object_agg(k.attname, coalesce(record, old_record) -> k.attname::text)
        from pg_index i
        join pg_attribute k on k.attrelid = i.indrelid and k.attnum = any (i.indkey)
        where i.indisprimary and i.indrelid = to_regclass(format('%I.%I', table_schema, table_name))) as key
from {{.Trail}}
