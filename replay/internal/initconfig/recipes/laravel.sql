select created_at as at, id as seq, event as op, auditable_id as key, old_values as old, true as json_as_text,
       {{template "models.sql" .}} as "table"
from {{.Trail}}
where event <> 'retrieved'{{range .Apart}} and auditable_type <> {{.Name}}{{end}}
