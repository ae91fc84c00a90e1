-- Customers and payment intents exist from the first row that names them.
insert into objects
select 'customer', data ->> 'customer', min(created), '{}', '{}'
from incoming
where data ? 'customer'
group by data ->> 'customer'
on conflict (kind, id) do update set created = excluded.created where excluded.created < objects.created;

insert into objects
select distinct on (data ->> 'payment_intent' collate "C")
    'payment_intent', data ->> 'payment_intent', created, terms,
    jsonb_strip_nulls(jsonb_build_object(
        'amount', data -> 'amount',
        'currency', data -> 'currency',
        'customer', data -> 'customer',
        'description', data -> 'description',
        'invoice', data -> 'invoice',
        'metadata', data -> 'metadata',
        'payment_method', data -> 'payment_method',
        'receipt_email', data -> 'receipt_email'
    ))
from incoming
where data ? 'payment_intent'
order by data ->> 'payment_intent' collate "C", created, id
on conflict do nothing;
