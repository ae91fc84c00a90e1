-- The foreign keys, one JSON object each. A partition's are its parent's.
select jsonb_build_object(
    'From', k.conrelid::bigint,
    'To', k.confrelid::bigint,
    'OnDelete', case k.confdeltype when 'c' then 'delete' when 'n' then 'update' when 'd' then 'update' end,
    'Columns', array(select attname from unnest(k.conkey) with ordinality c (number, position)
                     join pg_attribute on attrelid = k.conrelid and attnum = c.number order by c.position),
    'Targets', array(select attname from unnest(k.confkey) with ordinality c (number, position)
                     join pg_attribute on attrelid = k.confrelid and attnum = c.number order by c.position)
)
from pg_constraint k
where k.contype = 'f' and k.conparentid = 0
order by k.conrelid, k.conname
