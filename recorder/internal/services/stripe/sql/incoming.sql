set local work_mem = '128MB';

create temporary table incoming (
    id      text collate "C",
    created timestamptz not null,
    terms   bigint[]    not null,
    data    jsonb       not null
) on commit drop;
