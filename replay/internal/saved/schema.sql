-- Snapshots hold this table, so a change to it needs a new snapshot format.
create schema replaydiff_saved;

create table replaydiff_saved.objects (
    seq bigint generated always as identity primary key,
    service text not null,
    object jsonb not null
);
