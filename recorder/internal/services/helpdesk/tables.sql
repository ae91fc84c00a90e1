create schema if not exists helpdesk;

create table helpdesk.turns (
    id text primary key,
    at timestamptz not null,
    until timestamptz not null,
    handled_by text,
    ticket_id text not null,
    subject text,
    requester_email text,
    conversation jsonb not null
);

-- Tickets as they stand today, to choose turns by.
create table helpdesk.tickets (
    id text primary key,
    created_at timestamptz,
    status text,
    tags text[] not null,
    group_id text,
    channel text,
    requester_name text,
    requester_phone text,
    skipped text
);
