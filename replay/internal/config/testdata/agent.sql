create table refund_ops (id bigint primary key);
