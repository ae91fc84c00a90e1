-- The foreign keys of one column, which say how tables belong together.
select c.conrelid, own.attname::text, c.confrelid, other.attname::text
from pg_constraint c
join pg_attribute own on own.attrelid = c.conrelid and own.attnum = c.conkey[1]
join pg_attribute other on other.attrelid = c.confrelid and other.attnum = c.confkey[1]
where c.contype = 'f' and cardinality(c.conkey) = 1 and c.conparentid = 0
order by c.conrelid, own.attnum
