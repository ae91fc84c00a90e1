-- Whether a table's rows have moved to another file since the snapshot. TRUNCATE and ALTER TABLE do that, and an older snapshot then sees no rows.
select exists (select from pg_class where oid = any ($1::oid[]) and relfilenode is distinct from pg_relation_filenode(oid))
