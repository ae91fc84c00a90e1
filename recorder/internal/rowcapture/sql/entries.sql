-- The entries of every login but ours, oldest first. A value over $2 bytes is cut to $3 characters.
select phase, op, rel, tx::text, depth, coalesce(old_version, ''), coalesce(new_version, ''),
       case when octet_length(old_json::text) > $2 then replaydiff.bounded_row(old_json, $2, $3) else old_json end,
       case when octet_length(new_json::text) > $2 then replaydiff.bounded_row(new_json, $2, $3) else new_json end,
       coalesce(statement, ''), login::text
from replaydiff.row_log
where login <> session_user
order by position
limit $1
