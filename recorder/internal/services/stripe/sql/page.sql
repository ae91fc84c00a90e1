-- The objects of a kind between two positions. The slots take the source and the direction.
select id, created, data
from %[1]s
where (created, id) > (@after_created, @after_id)
  and (created, id) < (@before_created, @before_id)
  and created between @after_created and @before_created -- for payment intents, whose ids are not in the index of times
order by created %[2]s, id %[2]s
limit @size;
