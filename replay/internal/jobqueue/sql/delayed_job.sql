{{/* The column is that of delayed_cron_job. */}}
{{define "periodic"}}to_jsonb(j) ->> 'cron' is not null{{end}}

{{define "jobs"}}
select j.id::text,
       coalesce(
           substring(j.handler from '\n  job_class: (\S+)'), -- Active Job
           substring(j.handler from '\nobject: !ruby/\w+[: ]''?([\w:]+)') || '#' || substring(j.handler from '\nmethod_name: :(\S+)'),
           substring(j.handler from '!ruby/\w+:(\S+)'),
           'unknown'
       ),
       jsonb_build_object('yaml', j.handler), j.run_at::timestamptz,
       j.attempts + coalesce(substring(j.handler from '\n  executions: (\d+)')::int, 0),
       case when j.failed_at is not null then 'failed' when j.locked_at is not null then 'running' else 'waiting' end,
       j.last_error
from {{.Jobs}} j
where not ({{template "periodic" .}})
{{end}}
