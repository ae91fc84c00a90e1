-- The labels of enums, and the codes such as 'support_agent' that checks and partitions spell out.
select enumlabel::text from pg_enum
union
select code[1]
from (
    select pg_get_constraintdef(oid) from pg_constraint where contype = 'c'
    union all
    select pg_get_expr(relpartbound, oid) from pg_class where relispartition
) as definitions (definition),
    regexp_matches(definition, '''([a-z0-9_-]+)''', 'g') as code
