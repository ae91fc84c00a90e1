-- What could reach outside the copy, and the statement that removes it. $1 matches extensions' names.
select 'extension ' || extname, format('drop extension if exists %I cascade', extname)
from pg_extension
where extname ~ $1
   or oid in (
       select refobjid
       from pg_depend
       where deptype = 'e'
         and (classid = 'pg_foreign_data_wrapper'::regclass
              or classid = 'pg_language'::regclass and objid in (select oid from pg_language where not lanpltrusted))
   )
union all
select 'foreign data wrapper ' || fdwname, format('drop foreign data wrapper if exists %I cascade', fdwname)
from pg_foreign_data_wrapper
union all
select 'language ' || lanname, format('drop language if exists %I cascade', lanname)
from pg_language
where lanispl and not lanpltrusted
union all
select 'publication ' || pubname, format('drop publication %I', pubname)
from pg_publication
union all
-- Those of the caller's making are the superuser's.
select 'event trigger ' || evtname, format('drop event trigger if exists %I', evtname)
from pg_event_trigger e
where evtowner <> (select oid from pg_roles where rolname = current_user)
  and not exists (select from pg_depend where classid = 'pg_event_trigger'::regclass and objid = e.oid and deptype = 'e')
