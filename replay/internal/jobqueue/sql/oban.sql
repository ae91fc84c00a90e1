{{define "periodic"}}to_jsonb(j) #> '{meta,cron}' is not null{{end}}
{{define "park"}}new.state := 'scheduled';{{end}}

{{define "jobs"}}
select j.id::text, j.worker, j.args, j.scheduled_at::timestamptz, coalesce(cardinality(j.errors), 0),
       case
           when j.state::text = 'executing' then 'running'
           when j.state::text = 'discarded' or j.state::text = 'cancelled' and cardinality(j.errors) > 0 then 'failed'
           when j.state::text in ('available', 'retryable', 'scheduled') then 'waiting'
       end,
       j.errors[cardinality(j.errors)] ->> 'error'
from {{.Jobs}} j
where not ({{template "periodic" .}})
{{end}}

{{define "wake"}}
update {{.Jobs}} set state = 'available' where id::text = any (ids) and state::text in ('retryable', 'scheduled');
perform pg_notify({{.Channel "oban_insert"}}, json_build_object('queue', queue)::text) from {{.Jobs}} where id::text = any (ids);
{{end}}
