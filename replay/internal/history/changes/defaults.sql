-- The columns of table $1 that may be null or have a constant default, with SQL for what a new row gets.
select a.attname::text, coalesce(pg_get_expr(d.adbin, d.adrelid), 'null')
from pg_attribute a
left join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
where a.attrelid = $1 and a.attnum > 0 and not a.attisdropped and a.attgenerated = '' and a.attidentity = ''
  and coalesce(pg_get_expr(d.adbin, d.adrelid) !~ '\w"?\(', not a.attnotnull)
