-- A customer may be there already, named by a charge. It exists from the earlier of the two moments.
insert into objects
select distinct on (id) $1::text, id, created, terms, data
from incoming
order by id
on conflict (kind, id) do update
set created = least(objects.created, excluded.created), terms = excluded.terms, data = excluded.data;
