{{define "periodic"}}to_jsonb(j) ->> 'cron_key' is not null{{end}}

{{define "jobs"}}
select j.id::text, j.serialized_params ->> 'job_class', j.serialized_params -> 'arguments', coalesce(j.scheduled_at, j.created_at)::timestamptz,
       greatest((j.serialized_params ->> 'executions')::int, (to_jsonb(j) ->> 'executions_count')::int, 0),
       case
           when j.finished_at is null and j.performed_at is not null then 'running'
           when j.finished_at is null then 'waiting'
           -- Before version 4, a retry is a row of its own.
           when j.error is not null and to_jsonb(j) ->> 'retried_good_job_id' is null then 'failed'
       end,
       j.error
from {{.Jobs}} j
where not ({{template "periodic" .}})
{{end}}

{{define "wake"}}perform pg_notify('good_job', json_build_object('queue_name', queue_name)::text) from {{.Jobs}} where id::text = any (ids);{{end}}
