-- Takes the database as it is now for the state that undo returns to.
truncate replaydiff.row_log, replaydiff.saved_sequences;

insert into replaydiff.saved_sequences (seq)
select rel from replaydiff.captured where relkind = 'S';

select replaydiff.save_sequence(seq) from replaydiff.saved_sequences;
