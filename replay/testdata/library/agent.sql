-- The agent is a psql script. It fines a late loan, and renews any other at most twice.
select l.branch, l.number, l.member, current_date - l.due as days_late, l.due < current_date as late,
       l.renewals < 2 and not m.suspended as renewable
from lending.requests r
join lending.loans l using (branch, number)
join lending.members m on m.id = l.member
where r.id = :'request'
\gset

\if :late
    insert into lending.fines (request, member, cents) values (:'request', :'member', 25 * :days_late);
\elif :renewable
    update lending.loans set due = due + 14, renewals = renewals + 1 where branch = :'branch' and number = :number;
\endif
