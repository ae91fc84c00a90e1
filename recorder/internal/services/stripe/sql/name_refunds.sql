-- A refund without an id still counts. Its made-up id does not depend on the order of the rows.
with nameless as (
    delete from incoming where id is null returning *
)
insert into incoming
select 're_' || left(md5(data::text || row_number() over (partition by data)), 24), created, terms, data
from nameless;
