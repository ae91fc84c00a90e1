-- Those for every database come first, so that this database's replace them.
select unnest(setconfig)
from pg_db_role_setting
where setrole = 0 and setdatabase in (0, (select oid from pg_database where datname = current_database()))
order by setdatabase
