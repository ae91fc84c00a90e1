create table refund_ops (id bigserial primary key, ticket_id text not null, done boolean not null default false);
