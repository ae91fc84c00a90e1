-- What a relation brings into play. A link for insert, update or delete leads to a routine that the
-- write runs, and which no query tree shows. A link for '' leads to what a query tree would show.
with recursive spreads (rel, reached) as (
    select oid, oid from pg_class where relkind in ('r', 'p', 'v') and oid >= 16384
    union
    select s.rel, step.child
    from spreads s
    join (
        select inhparent, inhrelid from pg_inherits
        union
        select confrelid, conrelid from pg_constraint where contype = 'f' and (confdeltype in ('c', 'n', 'd') or confupdtype in ('c', 'n', 'd'))
    ) step (parent, child) on step.parent = s.reached
),
-- In tgtype, 4 is INSERT, 8 DELETE and 16 UPDATE.
writes (privilege, flag) as (values ('insert', 4), ('delete', 8), ('update', 16)),
at_write (rel, class, part, flags) as (
    select tgrelid, 'pg_trigger'::regclass, oid, tgtype::int from pg_trigger where not tgisinternal
    union all
    select conrelid, 'pg_constraint'::regclass, oid, 20 from pg_constraint
    union all
    select indrelid, 'pg_class'::regclass, indexrelid, 20 from pg_index
    union all
    select adrelid, 'pg_attrdef'::regclass, d.oid, 20
    from pg_attrdef d join pg_attribute on attrelid = adrelid and attnum = adnum where attgenerated <> ''
    union all
    select attrelid, 'pg_constraint'::regclass, c.oid, 20 from pg_attribute join pg_constraint c on contypid = atttypid and contypid <> 0
),
at_rewrite (rel, class, part) as (
    select ev_class, 'pg_rewrite'::regclass, oid from pg_rewrite
    union all
    select polrelid, 'pg_policy'::regclass, oid from pg_policy
    union all
    select adrelid, 'pg_attrdef'::regclass, oid from pg_attrdef
)
select s.rel, w.privilege, d.refobjid
from spreads s
join at_write a on a.rel = s.reached
join writes w on a.flags & w.flag <> 0 or s.rel <> s.reached
join pg_depend d on d.classid = a.class and d.objid = a.part and d.refclassid = 'pg_proc'::regclass
union
select a.rel, '', d.refobjid
from at_rewrite a
join pg_depend d on d.classid = a.class and d.objid = a.part and d.refclassid in ('pg_proc'::regclass, 'pg_class'::regclass)
where a.rel >= 16384 and d.refobjid <> a.rel
order by 1, 2, 3
