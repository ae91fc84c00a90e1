-- Cancels the statements of the dump that is named $1 if it holds up another session, or if $2 is true.
-- A backend that itself waits for a lock would not notice that pg_dump has gone, and would keep the locks that it has.
-- Returns the tables that the others wait for.
with dump as (
    select pid from pg_catalog.pg_stat_activity where application_name = $1 and usename = session_user
), waiting as (
    select coalesce(relation::regclass::text, locktype) as object
    from pg_catalog.pg_locks
    where not granted and pid not in (table dump) and pg_catalog.pg_blocking_pids(pid) && array(table dump)
)
select array(select distinct object from waiting order by 1),
       (select count(pg_catalog.pg_cancel_backend(pid)) from dump where $2 or exists (table waiting))
