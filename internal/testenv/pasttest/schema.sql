create type mood as enum ('calm', 'cross');

-- Both stamps, a unique value that moves between rows, and values whose text is awkward.
create table customers (
    id bigint generated always as identity primary key,
    email text not null unique,
    note text,
    mood mood not null default 'calm',
    tags text[],
    settings jsonb,
    created_at timestamptz not null,
    updated_at timestamptz not null
);

-- Partitions, and only a time of creation.
create table orders (
    id serial,
    region int,
    customer_id bigint not null references customers on delete cascade,
    total numeric(10, 2) not null,
    doubled numeric generated always as (total * 2) stored,
    paid boolean not null default false,
    created_at timestamptz not null,
    primary key (id, region)
) partition by list (region);
create table orders_0 partition of orders for values in (0);
create table orders_1 partition of orders default;

-- No stamps, and keys that come back.
create table "Stock" (sku text, "the shelf" int, count int not null, picture bytea, primary key (sku, "the shelf"));
