-- The same as term in store.go, for an id.
create or replace function term(field text, id text) returns bigint language sql immutable
as $$ select ('x' || left(md5(field || '=' || lower(id)), 16))::bit(64)::bigint | 1 $$;
