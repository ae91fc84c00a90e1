-- A lending library. Librarians answer members' requests to keep a book longer.
create schema lending;

create table lending.members (
    id uuid primary key,
    name text not null,
    suspended boolean not null
);

create table lending.loans (
    branch text,
    number int,
    member uuid not null references lending.members,
    due date not null,
    renewals int not null,
    primary key (branch, number)
) partition by list (branch);
create table lending.loans_north partition of lending.loans for values in ('north');
create table lending.loans_south partition of lending.loans for values in ('south');

create table lending.requests (
    id uuid primary key,
    opened timestamp not null, -- local time
    librarian text,
    branch text,
    number int
);

create table lending.fines (
    id uuid primary key default gen_random_uuid(),
    request uuid not null references lending.requests,
    member uuid not null references lending.members,
    cents int not null,
    issued timestamptz not null default now()
);

-- Holds only the columns that changed, and names the partition that holds the row.
create table lending.trail (
    position int generated always as identity,
    logged timestamp,
    request uuid,
    entity text,
    event text,
    identifier jsonb,
    was jsonb,
    became jsonb
);

-- The rows as they are today.
insert into lending.members values
    ('00000000-0000-4000-8000-00000000000a', 'Member A', true),
    ('00000000-0000-4000-8000-00000000000b', 'Member B', false);

insert into lending.loans values
    ('north', 1, '00000000-0000-4000-8000-00000000000a', '2023-06-07', 2),
    ('south', 1, '00000000-0000-4000-8000-00000000000b', '2023-05-12', 0),
    ('south', 2, '00000000-0000-4000-8000-00000000000b', '2023-06-29', 1);

insert into lending.requests values
    ('10000000-0000-4000-8000-000000000001', '2023-05-08 09:00', 'desk 1', 'north', 1), -- renewed
    ('10000000-0000-4000-8000-000000000002', '2023-05-15 23:30', 'desk 2', 'south', 1), -- three days late: fined
    ('10000000-0000-4000-8000-000000000003', '2023-05-22 09:00', 'desk 1', 'north', 1), -- renewed again
    ('10000000-0000-4000-8000-000000000004', '2023-05-29 09:00', 'desk 1', 'south', 2), -- renewed, by four weeks
    ('10000000-0000-4000-8000-000000000005', '2023-06-05 09:00', 'desk 2', 'north', 1); -- refused: no third time

insert into lending.fines (request, member, cents, issued) values
    ('10000000-0000-4000-8000-000000000002', '00000000-0000-4000-8000-00000000000b', 75, '2023-05-15 23:35-04');

insert into lending.trail (logged, request, entity, event, identifier, was, became) values
    ('2023-05-08 09:05', '10000000-0000-4000-8000-000000000001', 'loans_north', 'changed', '{"branch": "north", "number": 1}',
        '{"due": "2023-05-10", "renewals": 0}', '{"due": "2023-05-24", "renewals": 1}'),
    ('2023-05-22 09:05', '10000000-0000-4000-8000-000000000003', 'loans_north', 'changed', '{"branch": "north", "number": 1}',
        '{"due": "2023-05-24", "renewals": 1}', '{"due": "2023-06-07", "renewals": 2}'),
    ('2023-05-29 09:05', '10000000-0000-4000-8000-000000000004', 'loans_south', 'changed', '{"branch": "south", "number": 2}',
        '{"due": "2023-06-01", "renewals": 0}', '{"due": "2023-06-29", "renewals": 1}'),
    ('2023-07-01 12:00', null, 'members', 'changed', '{"id": "00000000-0000-4000-8000-00000000000a"}',
        '{"suspended": false}', '{"suspended": true}');
