-- What record needs of the server, the login and the publication $1.
select jsonb_build_object(
    'major', current_setting('server_version_num')::int / 10000,
    'database', current_database(),
    'login', session_user,
    'walLevel', current_setting('wal_level'),
    'standby', pg_is_in_recovery(),
    'synchronous', current_setting('synchronous_standby_names'),
    'freeSlots', current_setting('max_replication_slots')::int - (select count(*) from pg_replication_slots),
    'rds', exists (select from pg_roles where rolname = 'rds_replication'),
    'mayReplicate', exists (select from pg_roles where rolname = session_user and (rolreplication or rolsuper)
                                                    or rolname = 'rds_replication' and pg_has_role(oid, 'member')),
    'publication', (select jsonb_build_object('allTables', puballtables,
                                              'viaRoot', to_jsonb(p) -> 'pubviaroot',
                                              'allChanges', pubinsert and pubupdate and pubdelete and pubtruncate)
                    from pg_publication p where pubname = $1))
