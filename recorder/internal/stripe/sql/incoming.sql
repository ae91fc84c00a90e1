create temporary table incoming (
    id      text collate "C",
    created timestamptz not null,
    terms   bigint[]    not null,
    data    jsonb       not null
) on commit drop;
