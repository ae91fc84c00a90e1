-- Finds the constraint that refused a row, and the statements that suspend it and put it back for new writes only.
-- The parameters are the error's: code, schema, table, column, type and constraint.
-- A primary key is never suspended, nor any unique index of a table without one: they tell rows apart.
with recursive tables (oid) as (
    select c.oid from pg_class c join pg_namespace n on n.oid = c.relnamespace where nspname = $2::text and relname = $3::text
    union
    select inhparent from pg_inherits join tables on tables.oid = inhrelid
), domains (oid) as (
    select t.oid from pg_type t join pg_namespace n on n.oid = t.typnamespace where nspname = $2::text and typname = $5::text
    union
    select typbasetype from pg_type join domains using (oid)
), checks (owner, name, definition) as (
    select case when contypid = 0 then 'table ' || conrelid::regclass else 'domain ' || contypid::regtype end,
           conname, regexp_replace(pg_get_constraintdef(oid), ' NOT VALID$', '')
    from pg_constraint
    where contype = 'c' and conname = $6::text and coninhcount = 0 and (conrelid in (table tables) or contypid in (table domains))
)
select format('the check %s', name),
       format('alter %s drop constraint %I', owner, name),
       format('alter %s add constraint %I %s not valid', owner, name, definition)
from checks
where $1::text = '23514'
union all
-- Postgres relies on NOT NULL when it reads a row, so a check takes its place.
select format('NOT NULL on %s.%s', attrelid::regclass, attname),
       format('alter table %s alter %I drop not null', attrelid::regclass, attname),
       format('alter table %s add constraint %I check (%I is distinct from null) not valid', attrelid::regclass, attname || '_not_null', attname)
from pg_attribute a
where $1 = '23502' and attrelid in (table tables) and attname = $4::text and attnotnull
  and not exists (select from pg_inherits join pg_attribute p on p.attrelid = inhparent
                  where inhrelid = a.attrelid and p.attname = a.attname and p.attnotnull)
union all
select format('NOT NULL on the domain %s', oid::regtype),
       format('alter domain %s drop not null', oid::regtype),
       format('alter domain %s add check (value is distinct from null) not valid', oid::regtype)
from pg_type
where $1 = '23502' and oid in (table domains) and typnotnull
union all
-- No command makes such an index over rows that break it, and ON CONFLICT and foreign keys need this very one.
select format('the index %s', relname),
       format('update pg_catalog.pg_index set indisunique = false, indisexclusion = false where indexrelid = %s', indexrelid),
       format('update pg_catalog.pg_index set indisunique = %L, indisexclusion = %L where indexrelid = %s', indisunique, indisexclusion, indexrelid)
from pg_index i
join pg_class c on c.oid = indexrelid
where $1 in ('23505', '23P01') and indrelid in (table tables) and relname = $6 and not indisprimary
  and exists (select from pg_index where indrelid = i.indrelid and indisprimary)
limit 1
