select created_at as at, id as seq, event as op, item_id as key, object as old,{{if .Diff}} object_changes as diff,{{end}}
       {{template "models.sql" .}} as "table"
from {{.Trail}}
