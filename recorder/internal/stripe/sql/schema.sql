-- Every object of the account's history, as the user's queries gave it.
create unlogged table objects (
    kind    text collate "C" not null,
    id      text collate "C" not null,
    created timestamptz      not null,
    terms   bigint[]         not null, -- hashes of what the object can be looked up by
    data    jsonb            not null,
    primary key (kind, id)
);

create index on objects (kind, created, id);
create index on objects using gin (terms);
