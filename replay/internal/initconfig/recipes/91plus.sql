select action_tstamp_clk as at, event_id as seq, schema_name || '.' || table_name as "table",
       action as op, row_data::jsonb as old, true as json_as_text,
       (select jsonb_object_agg(k.attname, (row_data::jsonb || coalesce(changed_fields::jsonb, '{}')) -> k.attname::text)
        from pg_index i
        join pg_attribute k on k.attrelid = i.indrelid and k.attnum = any (i.indkey)
        where i.indisprimary and i.indrelid = to_regclass(format('%I.%I', schema_name, table_name))) as key
from {{.Trail}}
