create table tenants (
  id int primary key,
  -- Secrets by name.
  hmac_key text, "apiKey" text, refresh_token text, password_digest text, otp_secret text, otp_backup_codes text[], credentials jsonb,
  signing_key bytea, pin int, private_key bytea not null default 'k',
  -- Secrets by their look.
  hashed text default '$2a$12$' || repeat('Ab3', 17), vendor text default 'whsec_madeUp', bearer_value text,
  dsn text default 'postgres://app:made-up@db/shop', blob text default md5('a') || md5('b'), mailgun_key text default 'key-made-up-0123456789',
  -- Not granted, to be safe.
  setting text, vendor_key text,
  -- No secrets.
  slug text default 'a-long-name-of-a-shop-with-2-words', token_type text default 'Bearer', token_count int, password_changed_at timestamptz,
  otp_required boolean, idempotency_key text default md5('c'), plan_key text default 'pro', checksum text default md5('d'),
  charge text default 'ch_3MmlLrLkdIwHu7ix0snN0B15'
);
insert into tenants (id, hmac_key, otp_backup_codes, credentials, signing_key, pin, setting) values
  (1, 'made-up-key', '{made-up-code}', '{"key": "made-up-value"}', 'k', 1234, 'on'), (2, '', null, null, null, null, 'off'),
  (3, null, null, null, null, null, 'whsec_madeUpToo');
create table tickets (id int primary key, tenant_id int references tenants, body text, created_at timestamptz);
insert into tickets values (1, 1, 'Broken', '2024-01-01Z');
create table refunds (ticket_id int references tickets, stripe_charge_id text, amount int);
insert into refunds values (1, 'ch_1', 100);
