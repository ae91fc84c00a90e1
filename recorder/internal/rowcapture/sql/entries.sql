-- The entries of every login but ours, oldest first.
select phase, op, rel, tx::text, depth,
       coalesce(old_version, ''), coalesce(new_version, ''), old_json, new_json, coalesce(statement, '')
from replaydiff.row_log
where login <> session_user
order by position
limit $1
