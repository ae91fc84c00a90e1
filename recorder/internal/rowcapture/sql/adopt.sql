-- Takes what other logins have written so far out of the case. It is kept for good, or else undone as our own writes are.
-- A change to the schema cannot be undone, so then all is kept, and the result is true.
create function replaydiff.adopt(keep boolean) returns boolean
language plpgsql
set session_replication_role = replica
set replaydiff.unrecorded = 'on'
as $$
declare
    lasting boolean := exists (select from replaydiff.row_log where login <> session_user and phase in ('truncate', 'ddl'));
begin
    if not (keep or lasting) then
        update replaydiff.row_log set login = session_user where login <> session_user;
        return false;
    end if;
    delete from replaydiff.row_log where login <> session_user;
    perform replaydiff.attach();
    insert into replaydiff.saved_sequences (seq) select rel from replaydiff.captured where relkind = 'S' on conflict do nothing;
    perform replaydiff.save_sequence(seq) from replaydiff.saved_sequences;
    return lasting;
end $$;
