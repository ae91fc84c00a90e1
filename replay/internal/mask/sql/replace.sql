-- Every old row is gone before the first new one comes, because of the sort. So a new
-- value never meets an old one in a unique index, and a row can change its partition.
with gone as (
    delete from {rows} t
    using pg_temp.replaydiff_patch p
    where t.tableoid = p.relation and t.ctid = p.tid
    returning p.relation as replaydiff_relation, p.tid as replaydiff_tid, {values}
)
insert into {table} ({columns}) overriding system value
select {columns} from gone order by replaydiff_relation, replaydiff_tid
