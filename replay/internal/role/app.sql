-- The statements that let the role $1 create objects in the application's schemas. No table's owner need own those.
select format('grant usage, create on schema %I to %I', nspname, $1::text)
from pg_namespace
where nspname !~ '^(pg_|replaydiff)' and nspname <> 'information_schema'
