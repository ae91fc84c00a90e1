-- Adds rows (slot 2) to a kind's table (slot 1). The table is made anew, since an index
-- is built several times faster in one go than row by row.
-- An object that is there already gains the fields that it lacks. It exists from the earlier of the two moments.
create unlogged table merged as
select id, least(added.created, known.created) as created,
       coalesce(added.terms || known.terms, '{}') as terms, coalesce(added.data || known.data, added.data, known.data, '{}') as data
from (%[2]s) as added
full join %[1]s as known using (id);

drop table %[1]s;
alter table merged rename to %[1]s;
create unique index on %[1]s (id);
create index on %[1]s (created, id);
create index on %[1]s using gin (terms);
