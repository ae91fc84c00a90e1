{{define "jobs"}}
select j.id::text, j.class_name, j.arguments::jsonb -> 'arguments', coalesce(j.scheduled_at, j.created_at)::timestamptz,
       coalesce((j.arguments::jsonb ->> 'executions')::int, 0),
       case
           when f.job_id is not null then 'failed'
           when exists (select from {{.Beside "solid_queue_claimed_executions"}} c where c.job_id = j.id) then 'running'
           else 'waiting'
       end,
       f.error
from {{.Jobs}} j
left join {{.Beside "solid_queue_failed_executions"}} f on f.job_id = j.id
where j.finished_at is null
{{with .Beside "solid_queue_recurring_executions"}} and not exists (select from {{.}} r where r.job_id = j.id) {{end}}
{{end}}

{{define "wake"}}
update {{.Beside "solid_queue_scheduled_executions"}} set scheduled_at = now() - interval '1 second' where job_id::text = any (ids);
{{end}}

{{define "triggers"}}
{{with .Beside "solid_queue_recurring_executions"}}
-- A job is marked as recurring after it is queued, in the same transaction.
create or replace function {{$.Function "park"}}() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $replaydiff$
begin
    delete from {{$.Beside "solid_queue_ready_executions"}} where job_id = new.job_id;
    return null;
end $replaydiff$;

create trigger "replaydiff jobs" after insert on {{.}} for each row execute function {{$.Function "park"}}();
{{end}}
{{end}}
