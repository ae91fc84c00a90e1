select e."timestamp" as at, e.id as seq, m.name as "table", e.object_pk as key, true as json_as_text,
       case e.action when 0 then 'insert' when 1 then 'update' when 2 then 'delete' end as op,
       (select coalesce(jsonb_object_agg(coalesce(a.attname, f.key), case
                 when f.value ->> 0 = 'None' and not a.attnotnull then null
                 when f.value ->> 0 = 'null' and a.atttypid = 'jsonb'::regtype then null
                 when a.atttypid = 'timestamptz'::regtype and f.value ->> 0 !~ '(Z|[+-]\d\d:\d\d)$'
                   then to_jsonb((f.value ->> 0) || 'Z')
                 else f.value -> 0
               end), '{}')
        from jsonb_each(e.changes::jsonb) f
        left join pg_attribute a on a.attrelid = to_regclass(quote_ident(m.name)) and a.attname in (f.key, f.key || '_id')
        where a.attname is not null or e.action = 1 and jsonb_typeof(f.value) = 'array'
        having e.changes is not null) as old
from {{.Trail}} e
join django_content_type c on c.id = e.content_type_id
cross join lateral (select {{template "models.sql" .}}) m (name)
where e.action <> 3
