-- Large values are cut here, so that they never reach replaydiff's memory. The
-- texts are those of the package internal/large. Undo reads the log's images, which stay whole.

create function replaydiff.bounded_value(value json, most int, kept int) returns json
language plpgsql as $$
declare
    is_text boolean := json_typeof(value) = 'string';
    content text := case when is_text then value #>> '{}' else value::jsonb::text end;
    bytes   bytea := convert_to(content, 'UTF8');
begin
    if length(bytes) <= most then
        return case when is_text then to_json(content) else content::json end;
    end if;
    -- The ellipsis is an escape, as the database's encoding may lack it.
    return left(to_json(left(content, kept))::text, -1) || format(
        '\u2026 [cut: %s %s, sha256 %s]"',
        length(bytes), case when is_text then 'bytes' else 'bytes of JSON' end, encode(sha256(bytes), 'hex')
    );
end $$;

-- A row that is still larger than a request may be comes back as false.
create function replaydiff.bounded_row(whole json, most int, kept int) returns json
language plpgsql as $$
begin
    begin
        select json_object_agg(key, case when octet_length(value::text) > most then replaydiff.bounded_value(value, most, kept) else value end)
        into whole
        from json_each(whole);
    exception when data_exception or program_limit_exceeded then
        null; -- a json column may hold what Postgres cannot take apart, such as \u0000
    end;
    return case when octet_length(whole::text) <= 10 << 20 then whole else 'false' end;
end $$;
