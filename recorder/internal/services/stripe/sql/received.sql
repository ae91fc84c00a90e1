set local work_mem = '64MB';

-- Each sighting of an object: as a file has it, within another object, or in an event.
create temporary table received (
    kind    text collate "C" not null,
    id      text collate "C" not null,
    rank    bigint           not null, -- a higher one is believed first
    serial  bigint           not null,
    created timestamptz,
    terms   bigint[]         not null,
    data    jsonb            not null,
    change  jsonb
) on commit drop;

create or replace aggregate all_fields(jsonb) (sfunc = jsonb_concat, stype = jsonb);
create or replace aggregate all_terms(anycompatiblearray) (sfunc = array_cat, stype = anycompatiblearray);
