{{define "periodic"}}starts_with(j.name, '__pgboss__'){{end}}

{{define "jobs"}}
select j.id::text, j.name, j.data, j.{{.Time}},
       case when j.state::text in ('retry', 'failed', 'expired') then 1 else 0 end + j.{{.Either "retry_count" "retrycount"}},
       case
           when j.state::text = 'active' then 'running'
           when j.state::text in ('failed', 'expired') then 'failed'
           -- Often no worker takes dead letters or notices of completion. One that does has polled by now.
           when j.state::text = 'created' and j.{{.Either "created_on" "createdon"}} < now() - interval '4 seconds'
               and (starts_with(j.name, '__state__')
                   or exists (select from {{.Jobs}} f where f.state::text = 'failed' and j.name = to_jsonb(f) ->> 'dead_letter'))
               then null
           when j.state::text in ('created', 'retry') then 'waiting'
       end,
       coalesce(to_jsonb(j) #>> '{output,message}', to_jsonb(j) ->> 'output')
from {{.Jobs}} j
where not {{template "periodic" .}}
{{end}}
