-- The columns of the user's tables and views, with the types of their whole rows.
select a.attrelid, a.attnum, a.attname::text, t.typcategory::text, t.oid = 'bytea'::regtype, r.oid, r.typarray
from pg_attribute a
join pg_class c on c.oid = a.attrelid
join pg_type r on r.oid = c.reltype
join pg_type t on t.oid = a.atttypid
where c.relkind in ('r', 'p', 'v', 'm', 'f') and c.oid >= 16384 and a.attnum > 0
