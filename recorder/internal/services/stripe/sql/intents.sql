-- A payment intent that is not stored is read off the first charge that names it.
select id, created, terms, data from payment_intent
union all
select (data ->> 'payment_intent') collate "C" as id, created, terms,
       jsonb_strip_nulls(jsonb_build_object(
           'amount', data -> 'amount',
           'currency', data -> 'currency',
           'customer', data -> 'customer',
           'description', data -> 'description',
           'invoice', data -> 'invoice',
           'metadata', data -> 'metadata',
           'payment_method', data -> 'payment_method',
           'receipt_email', data -> 'receipt_email'
       )) as data
from charge
where not exists (
    select from charge as attempt
    where (attempt.data ->> 'payment_intent') collate "C" = charge.data ->> 'payment_intent'
      and ((attempt.created, attempt.id) < (charge.created, charge.id)) is true -- "is true" rules out the index of times
    offset 0 -- one look-up for each row, never a join of the whole table
) and not exists (select from payment_intent where id = (charge.data ->> 'payment_intent') collate "C" offset 0)
