-- Snapshots hold these tables, so a change to them needs a new snapshot format.
create schema replaydiff_past;

create table replaydiff_past.changes (
    -- Among changes of one moment, a higher number is the later one.
    seq bigint generated always as identity primary key,
    source text not null,
    "table" text not null,
    op text not null,
    key jsonb not null,
    old jsonb,
    new jsonb,
    at timestamptz not null,
    since timestamptz,
    until timestamptz,
    undated boolean not null,
    "between" text not null,
    blind boolean not null
);

create table replaydiff_past.tables (
    name text not null,
    source text not null,
    since timestamptz not null,
    lossy boolean not null
);
