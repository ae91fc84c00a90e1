-- The time, how far the write-ahead log is written and flushed, and how far the slot $1 is behind: in what it has confirmed, and in what it holds.
select now, (inserted - '0/0')::bigint, (flushed - '0/0')::bigint,
       coalesce(greatest(flushed - coalesce(confirmed_flush_lsn, restart_lsn), 0), 0)::bigint,
       coalesce(greatest(flushed - restart_lsn, 0), 0)::bigint
from (select statement_timestamp() as now, pg_current_wal_insert_lsn() as inserted, pg_current_wal_flush_lsn() as flushed) as wal
left join pg_replication_slots on slot_name = $1
