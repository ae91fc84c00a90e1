-- The new values of one table's rows, as text by the column's position.
create temporary table replaydiff_patch (relation oid, tid tid, changes jsonb) on commit drop
