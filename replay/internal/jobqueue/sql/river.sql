{{define "periodic"}}to_jsonb(j) #> '{metadata,periodic}' is not null{{end}}
{{define "park"}}new.state := 'scheduled';{{end}}

{{define "stamp"}}
-- By the real clock, a job that began at the case's moment is long stuck, and River would run it again. One that ended, it would delete.
if new.attempted_at is not null then
    new.attempted_at := greatest(new.attempted_at, replaydiff_real_now());
end if;
if new.finalized_at is not null then
    new.finalized_at := greatest(new.finalized_at, replaydiff_real_now());
end if;
{{end}}

{{define "jobs"}}
select j.id::text, j.kind, j.args, j.scheduled_at, coalesce(cardinality(j.errors), 0),
       case
           when j.state::text = 'running' then 'running'
           when j.state::text = 'discarded' or j.state::text = 'cancelled' and cardinality(j.errors) > 0 then 'failed'
           when j.state::text in ('available', 'retryable', 'scheduled') then 'waiting'
       end,
       j.errors[cardinality(j.errors)] ->> 'error'
from {{.Jobs}} j
where not ({{template "periodic" .}})
{{end}}

{{define "wake"}}
-- The leader would do this, but only every five seconds.
update {{.Jobs}} set state = 'available' where id::text = any (ids) and state::text in ('retryable', 'scheduled');
perform pg_notify({{.Channel "river_insert"}}, json_build_object('queue', queue)::text) from {{.Jobs}} where id::text = any (ids);
{{end}}
