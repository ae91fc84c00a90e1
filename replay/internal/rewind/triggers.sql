-- Rewinding switches triggers off by taking the replica role, under which those
-- marked ALWAYS or REPLICA would still fire. For the agent, an ALWAYS trigger is
-- an ordinary one and a REPLICA trigger never fires, so that is what they become.
-- The same goes for rules.
do $$
declare
    t record;
begin
    for t in
        select tgrelid::regclass as relation, 'trigger' as sort, tgname as name, tgenabled as mode
        from pg_trigger
        where tgenabled in ('A', 'R')
        union all
        select ev_class::regclass, 'rule', rulename, ev_enabled
        from pg_rewrite
        where ev_enabled in ('A', 'R')
    loop
        execute format(
            'alter table only %s %s %s %I',
            t.relation, case t.mode when 'A' then 'enable' else 'disable' end, t.sort, t.name
        );
    end loop;
end
$$
