select created_at as at, id as seq, action as op, auditable_id as key, audited_changes as old, true as pairs, false as json_as_text,
       {{template "models.sql" .}} as "table"
from {{.Trail}}
