-- The balance export names no charge, and gives an amount in the account's currency. Its refund is that of the one payment
-- that was refunded at that moment.
with pair as (
    select refund.id, min(charge.id) as charge
    from refund join charge on (charge.data ->> '_refunded_at')::bigint / 60 = extract(epoch from refund.created)::bigint / 60
    where refund.data ->> 'charge' is null and charge.data -> 'currency' = refund.data -> 'currency'
      and (refund.data ->> 'amount')::numeric <= (charge.data ->> 'amount_refunded')::numeric
    group by refund.id
    having count(*) = 1
)
update refund set data = data || jsonb_build_object('charge', pair.charge), terms = terms || term('charge', pair.charge)
from pair where refund.id = pair.id;

delete from refund using charge
where refund.data ? '_exported' and charge.id = refund.data ->> 'charge' and charge.data -> 'currency' <> refund.data -> 'currency';

create temporary view listed as
select data ->> 'charge' as charge, created, (data ->> 'amount')::bigint as amount
from refund where coalesce(data ->> 'status', '') not in ('failed', 'canceled');

-- Since 2022-11-15 a charge does not hold its refunds, so charge.refunded may be all that tells of one.
with told as (
    select distinct charge.id as charge, change - 'before' - 'after' as change, to_timestamp((change ->> 'at')::numeric) as at,
           (change -> 'after' ->> 'amount_refunded')::bigint as total, (change -> 'before' ->> 'amount_refunded')::bigint as was
    from charge, jsonb_array_elements(data -> '_changes') as change
    where change ->> 'type' = 'charge.refunded'
), missing as (
    select told.*, total - coalesce(was, lag(total) over (partition by charge order by at, total), 0) as amount
    from told
)
insert into refund
select 're_' || left(md5(charge || total), 24), at, array[term('charge', charge)],
       jsonb_build_object('object', 'refund', '_own', true, 'charge', charge, 'amount', amount - earlier, '_changes', jsonb_build_array(change))
from missing, lateral (
    select case when was is null and missing.amount = total
                then coalesce(sum(l.amount) filter (where l.created < at - interval '1 minute'), 0)
                else 0 end as earlier,
           coalesce(sum(l.amount) filter (where l.created <= at + interval '1 minute'), 0) as known,
           count(*) filter (where l.created between at - interval '1 minute' and at + interval '1 minute' and l.amount = missing.amount) as same
    from (select created, (data ->> 'amount')::bigint as amount from refund where terms @> array[term('charge', missing.charge)]) as l
) as so_far
where known < total and same = 0 and amount > earlier
on conflict do nothing;

-- What is left of a charge's amount_refunded becomes one refund, at the export's date if no listed refund has that.
-- A part of a payment may be several refunds, and one with no date is hidden. Either is in doubt for the cases before it.
create temporary table rest on commit drop as
select id, created, amount, case when not taken then dated end as at, dated, amount = whole as is_whole
from (
    select charge.id, charge.created, (data ->> 'amount')::bigint as whole, to_timestamp((data ->> '_refunded_at')::bigint) as dated,
           (data ->> 'amount_refunded')::bigint - coalesce(sum(listed.amount), 0) as amount,
           coalesce(bool_or(abs(extract(epoch from listed.created) - (data ->> '_refunded_at')::bigint) < 60), false) as taken
    from charge left join listed on listed.charge = charge.id
    where data ->> 'amount_refunded' <> '0' and data -> 'captured' is distinct from 'false'
    group by charge.id, charge.created, charge.data
) as sums
where amount > 0;

insert into refund
select 're_' || left(md5(id), 24), coalesce(at, created), array[term('charge', id)],
       jsonb_build_object('object', 'refund', '_own', true, '_summed', true, 'charge', id, 'amount', amount)
from rest where dated is not null
on conflict do nothing;

update charge set data = data || jsonb_build_object('_unsure_until', extract(epoch from coalesce(rest.dated, '9000-01-01'))::bigint)
from rest where charge.id = rest.id and (rest.at is null or not is_whole);

drop view listed;
analyze refund;
