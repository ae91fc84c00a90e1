{{define "periodic"}}j.payload -> '_cron' is not null{{end}}

{{define "jobs"}}
select j.id::text,
       {{if .Has "task_id"}}
       (select identifier from {{.Beside "_private_tasks" "tasks"}} t where t.id = j.task_id),
       {{else}}
       j.task_identifier,
       {{end}}
       j.payload::jsonb, j.run_at, j.attempts::int,
       case when j.locked_at is not null then 'running' when j.attempts >= j.max_attempts then 'failed' else 'waiting' end,
       j.last_error
from {{.Jobs}} j
where not ({{template "periodic" .}})
{{end}}

{{define "wake"}}perform pg_notify('jobs:insert', json_build_object('count', cardinality(ids))::text);{{end}}
