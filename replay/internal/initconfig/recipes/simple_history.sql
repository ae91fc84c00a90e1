select history_date as at, history_id as seq, {{.Table}} as "table", history_type as op, h.{{.Key}} as key, false as json_as_text,
       case history_type
         when '-' then r.fields
         when '~' then lag(r.fields) over (partition by h.{{.Key}} order by history_date, history_id)
       end as old
from {{.Trail}} h
cross join lateral (select jsonb_object_agg(f.key, f.value) as fields
                    from jsonb_each(to_jsonb(h.*)) f
                    where not starts_with(f.key, 'history_')) r
