-- The triggers and rules that fire even for a replica: how to switch each off, and on again.
select format('alter table only %s disable %s %I;', relation::regclass, thing, name),
       format('alter table only %s enable %s %s %I;', relation::regclass, case enabled when 'A' then 'always' else 'replica' end, thing, name)
from (
    select tgrelid, 'trigger', tgname, tgenabled from pg_trigger
    union all
    select ev_class, 'rule', rulename, ev_enabled from pg_rewrite
) as firing (relation, thing, name, enabled)
where enabled in ('A', 'R')
