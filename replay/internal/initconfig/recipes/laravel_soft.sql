select created_at as at, id as seq, {{.Table}} as "table", auditable_id as key, true as json_as_text,
       case when gone then 'delete' when event in ('deleted', 'restored') then 'update' else event end as op,
       case when gone then old_values::jsonb || jsonb_build_object('deleted_at', trashed)
            when event = 'deleted' then jsonb_build_object('deleted_at', trashed)
            when event = 'restored' then jsonb_build_object('deleted_at', coalesce(trashed, created_at))
            else old_values::jsonb
       end as old
from (select a.*, case when lag(event) over life = 'deleted' then lag(created_at) over life end as trashed,
             event = 'deleted' and lead(id) over life is null
               and auditable_id::text not in (select {{.Key}}::text from {{.Live}}) as gone
      from {{.Trail}} a
      where auditable_type = {{.Name}} and event <> 'retrieved' and (event <> 'updated' or old_values::text <> '[]')
      window life as (partition by auditable_id order by id)) a
