-- The values that each sequence has given out since the last undo.
select seq, least(first, latest), greatest(first, latest)
from replaydiff.saved_sequences,
     pg_sequence_last_value(seq) latest,
     lateral (select last_value + case when is_called then sign((latest - last_value)::numeric)::int else 0 end) f (first)
where latest is not null and (latest <> last_value or not is_called)
