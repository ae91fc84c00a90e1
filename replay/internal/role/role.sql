-- Takes from the agent's role all that it would get for free, from PUBLIC or
-- from the production roles that it is a member of.
do $$
declare
    agent constant regrole := 'replaydiff_agent';
    members oid[];
    grantees text;
    owner_name name;
    o record;
begin
    -- Names are printed in full, and a function's body is taken as the source had it.
    set local search_path = pg_catalog;
    set local check_function_bodies = off;

    -- Built-in roles such as pg_read_all_data are table grants by another name.
    for o in
        select m.roleid::regrole as built_in, m.member::regrole as member
        from pg_auth_members m
        where pg_has_role(agent, m.member, 'member') and m.roleid::regrole::text ~ '^pg_' and m.member::regrole::text !~ '^pg_'
    loop
        execute format('revoke %s from %s', o.built_in, o.member);
    end loop;

    select array_agg(oid) || 0::oid, string_agg(quote_ident(rolname), ', ') || ', public'
    into members, grantees
    from pg_roles
    where pg_has_role(agent, oid, 'member');

    -- An owner can grant itself anything, and row security does not apply to it.
    select pg_get_userbyid(relowner) into owner_name from pg_class where relowner = any (members) limit 1;
    if found then
        raise exception 'role % owns tables, so its members cannot be restricted', owner_name;
    end if;

    execute format('revoke create on database %I from %s', current_database(), grantees);
    for o in select nspname from pg_namespace where nspname !~ '^pg_' loop
        execute format('revoke create on schema %I from %s cascade', o.nspname, grantees);
    end loop;

    -- An extension's own tables, such as spatial_ref_sys, are part of how it works.
    for o in
        select c.oid::regclass as relation
        from pg_class c
        join pg_namespace n on n.oid = c.relnamespace
        where n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
          and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
          and (exists (select from aclexplode(c.relacl) a where a.grantee = any (members))
               or exists (select from pg_attribute, aclexplode(attacl) a where attrelid = c.oid and a.grantee = any (members)))
    loop
        execute format('revoke all on %s from %s cascade', o.relation, grantees);
    end loop;

    -- The config's queries may call any function.
    for o in
        select p.oid::regprocedure as routine
        from pg_proc p
        where p.pronamespace not in ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
          and (p.prosecdef or p.proacl is not null)
    loop
        execute format('grant execute on routine %s to replaydiff_owner', o.routine);
    end loop;

    -- A SECURITY DEFINER function lends its owner's grants, so the agent loses it.
    -- The owners of other such functions keep it, since those may call it.
    for o in
        select
            p.oid, p.oid::regprocedure::text as routine, p.proowner::regrole as owner, pg_get_functiondef(p.oid) as definition,
            exists (
                select from pg_depend
                where classid = 'pg_policy'::regclass and refclassid = 'pg_proc'::regclass and refobjid = p.oid
            ) as in_policy,
            (
                select string_agg(quote_ident(rolname), ', ')
                from pg_roles r
                where r.oid <> all (members)
                  and (rolname = 'replaydiff_owner' or r.oid in (select proowner from pg_proc where prosecdef))
                  and has_function_privilege(r.oid, p.oid, 'execute')
            ) as callers
        from pg_proc p
        where p.prosecdef and p.pronamespace not in ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
    loop
        -- A policy needs EXECUTE on its functions, but not USAGE on their schema. So the
        -- function moves to where the agent cannot name it, and a twin takes its place.
        if o.in_policy then
            execute format('create schema %I', 'replaydiff_policy_' || o.oid);
            execute format('alter routine %s set schema %I', o.routine, 'replaydiff_policy_' || o.oid);
            execute o.definition;
            execute format('alter routine %s owner to %s', o.routine, o.owner);
        end if;
        execute format('revoke execute on routine %s from %s cascade', o.routine, grantees);
        execute format('grant execute on routine %s to %s', o.routine, o.callers);
    end loop;
end
$$
