select t.{{.ID}} as case_id, {{.Fields}}
from {{.From}}
cross join lateral (select c.{{.ID}}
                    from {{.Cases}} c
                    where c.{{.CaseCustomer}} = {{.Customer}}
                      and c.{{.At}} < {{.Done}} and {{.Done}} <= c.{{.At}} + interval '3 days'
                    order by c.{{.At}} desc, c.{{.ID}} desc
                    limit 1) t
