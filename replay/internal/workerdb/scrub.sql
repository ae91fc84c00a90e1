-- Lists the catalogs whose dead rows may hold a value or a password of the source's and, with $1, all of the user's tables.
select string_agg(c.oid::regclass::text, ', ')
from pg_catalog.pg_class c
where c.relkind in ('r', 'm') and c.relpersistence <> 't'
  and case c.relnamespace::regnamespace::text
      when 'pg_catalog' then c.relname ~ '^pg_(statistic|user_mapping|foreign_|subscription$|db_role_setting|authid)'
      when 'information_schema' then false
      else $1
  end
