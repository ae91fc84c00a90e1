-- The user's functions, in the shape of the object type. $1 is the agent's role, or null.
-- One that the agent calls with its own rights reaches no more than the agent does.
select jsonb_build_object(
    'OID', p.oid::bigint,
    'Name', p.proname,
    'Function', true,
    'Foreign', l.lanname not in ('sql', 'plpgsql', 'c', 'internal'),
    'Code', pg_get_functiondef(p.oid),
    'Written', p.prosecdef and has_function_privilege($1::name, p.oid, 'execute')
        -- Operators, casts, defaults, checks and the like call their functions without naming them.
        or exists (
            select from pg_depend
            where refclassid = 'pg_proc'::regclass and refobjid = p.oid
              and classid <> all ('{pg_rewrite, pg_policy, pg_trigger}'::regclass[])
              -- With no role this is the source, whose event triggers are not copied.
              and ($1::name is not null or classid <> 'pg_event_trigger'::regclass)
        )
)
from pg_proc p
join pg_namespace n on n.oid = p.pronamespace
join pg_language l on l.oid = p.prolang
where p.prokind <> 'a' and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
