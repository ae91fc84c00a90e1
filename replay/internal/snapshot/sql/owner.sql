-- Roles belong to the whole server, so restores take turns. The lock ends with the session.
select pg_advisory_lock(hashtext('replaydiff_owner'));

do $$
begin
    if to_regrole('replaydiff_owner') is null then
        %s; -- creates it
        alter role replaydiff_owner set lc_messages = 'C'; -- we read the server's complaints
        if to_regrole('pg_read_all_data') is not null then
            grant pg_read_all_data, pg_write_all_data to replaydiff_owner;
        end if;
    end if;
end
$$;
