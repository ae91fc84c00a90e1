-- One row for each object of the kind in the slot, with the changes that its events tell of.
select id, coalesce(min(created), 'epoch') as created, all_terms(terms) as terms,
       all_fields(data order by rank, serial) || case
           when count(change) = 0 then '{}'
           else jsonb_build_object('_changes', jsonb_agg(change) filter (where change is not null))
       end as data
from received
where kind = '%s'
group by id
