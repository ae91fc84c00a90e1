-- Rewinding switches triggers off by taking the replica role, under which those
-- marked ALWAYS or REPLICA would still fire. For the agent, an ALWAYS trigger is
-- an ordinary one and a REPLICA trigger never fires, so that is what they become.
do $$
declare
    t record;
begin
    for t in
        select tgrelid::regclass as relation, tgname, tgenabled
        from pg_trigger
        where tgenabled in ('A', 'R') and not tgisinternal
    loop
        execute format(
            'alter table only %s %s trigger %I',
            t.relation, case t.tgenabled when 'A' then 'enable' else 'disable' end, t.tgname
        );
    end loop;
end
$$
