-- Since 2025-03-31 neither a charge nor an invoice names the other. An invoice payment leads from one to the other.
create temporary table paid on commit drop as
with link as (
    select (data ->> 'invoice') collate "C" as invoice, data -> 'payment' ->> 'payment_intent' as intent, data -> 'payment' ->> 'charge' as charge
    from invoice_payment
    union all
    select id, data ->> 'payment_intent', data ->> 'charge' from invoice
)
select charge.id as charge, invoice from link join charge on charge.id = link.charge
union
select charge.id, invoice from link join charge on charge.data ->> 'payment_intent' = link.intent
union
select id, data ->> 'invoice' from charge where data ->> 'invoice' is not null;

update charge
set data = charge.data || jsonb_strip_nulls(jsonb_build_object('invoice', paid.invoice, '_subscription', invoice.data -> 'subscription')),
    terms = charge.terms || term('invoice', paid.invoice)
from paid left join invoice on invoice.id = paid.invoice
where charge.id = paid.charge and (charge.data ->> 'invoice' is null or invoice.data ->> 'subscription' is not null);

-- Some refunds and disputes name only their payment intent.
update refund set data = refund.data || jsonb_build_object('charge', charge.id), terms = refund.terms || term('charge', charge.id)
from charge
where refund.data ->> 'charge' is null and charge.data ->> 'payment_intent' = refund.data ->> 'payment_intent'
  and charge.data ->> 'status' is distinct from 'failed';

update dispute set data = dispute.data || jsonb_build_object('charge', charge.id), terms = dispute.terms || term('charge', charge.id)
from charge
where dispute.data ->> 'charge' is null and charge.data ->> 'payment_intent' = dispute.data ->> 'payment_intent'
  and charge.data ->> 'status' is distinct from 'failed';
