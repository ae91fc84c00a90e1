-- The objects of a kind between two positions. The slots take the source and the direction.
select id, created, data
from %[1]s
where kind = @kind
  and (created, id) > (@after_created, @after_id)
  and (created, id) < (@before_created, @before_id)
order by created %[2]s, id %[2]s
limit @size;
