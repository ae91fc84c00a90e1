{{- /* What all libraries share. Every statement runs in UTC, which is the zone of the columns that have none. */}}

{{define "periodic"}}false{{end}}
{{define "park"}}null;{{end}}
{{define "stamp"}}null;{{end}}
{{define "wake"}}null;{{end}}
{{define "triggers"}}{{""}}{{end}}

{{define "list"}}
select id, name, args, run_at, failures, state, coalesce(error, ''), run_at > now() + $1::interval, run_at > now()
from ({{template "jobs" .}}) jobs (id, name, args, run_at, failures, state, error)
where state is not null and ($2::text[] is null or id = any ($2))
order by run_at, name, args::text
{{end}}

{{define "install"}}
create or replace function {{.Function "admit"}}() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set timezone = 'UTC' as $replaydiff$
declare
    by_real_clock interval := new.{{.Time}} - replaydiff_real_clock_timestamp();
begin
    {{template "stamp" .}}
    if tg_op = 'UPDATE' and new.{{.Time}} is not distinct from old.{{.Time}} then
        return new;
    elsif tg_op = 'INSERT' and (select {{template "periodic" .}} from (select new.*) j) then
        new.{{.Time}} := '9000-01-01';
        {{template "park" .}}
    elsif {{.RealClock}} and by_real_clock between '-5 seconds' and {{.Soon}}
        -- The database's own now(), with any delay in seconds, keeps its fraction.
        and extract(epoch from new.{{.Time}} - now())::numeric % 1 <> 0
    then
        new.{{.Time}} := new.{{.Time}} + replaydiff_offset();
    end if;
    return new;
end $replaydiff$;

create trigger "replaydiff jobs" before insert or update on {{.Jobs}} for each row execute function {{.Function "admit"}}();

create or replace function {{.Function "hurry"}}(ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp set timezone = 'UTC' as $replaydiff$
begin
    -- A second early, for a worker that asks its own clock.
    update {{.Jobs}} set {{.Time}} = now() - interval '1 second' where id::text = any (ids);
    {{template "wake" .}}
end $replaydiff$;

{{template "triggers" .}}
{{end}}

{{define "clear"}}
set local session_replication_role = replica;
{{range .Backlog}}delete from {{.}};{{end}}
{{end}}

{{define "empty"}}
do $replaydiff$ begin
    set local session_replication_role = replica;
    truncate {{range $i, $table := .Backlog}}{{if $i}}, {{end}}{{$table}}{{end}};
exception when feature_not_supported then -- a foreign key leads here
    {{template "clear" .}}
end $replaydiff$
{{end}}
