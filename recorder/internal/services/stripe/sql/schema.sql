-- The objects of one kind in the account's history, in the spelling of spelling.go. The slot takes the kind.
create unlogged table if not exists %s (
    id      text collate "C" primary key,
    created timestamptz not null,
    terms   bigint[]    not null, -- hashes of what the object can be looked up by
    data    jsonb       not null
);
