-- Through JSON, because the columns differ between versions.
select datcollate::text, datctype::text,
       case to_jsonb(d) ->> 'datlocprovider' when 'i' then 'icu' when 'b' then 'builtin' else 'libc' end,
       coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale', '')
from pg_database d
where datname = current_database()
