-- Names that mean something in SQL, in YAML or to the config's variables.
create schema "a: #b";
set search_path = "a: #b";
create table "${HOME} 'Customers" (
  "select" int primary key, "E-Mail" text, "firstName" text, "passwordHash" text, "stripe""; --" text, "createdAt" timestamptz
);
create table U&"x\000A# FILL IN: \001B[2J Orders" (
  "user" int primary key, "- {c}" int references "${HOME} 'Customers", "%s {{.}}" text, total numeric, currency text, "insertedAt" timestamptz
);
create table "SupportTickets" (
  "Id" int primary key, "orderId" int references U&"x\000A# FILL IN: \001B[2J Orders", "Body" text, resolution text, "createdAt" timestamptz
);
create table "Refunds" (
  "table" int references "SupportTickets", "order" int references U&"x\000A# FILL IN: \001B[2J Orders", "amountCents" int, "createdAt" timestamptz
);
insert into "${HOME} 'Customers" values (1, 'a@example.com', 'Zed', 'hash-of-a-password', 'cus_1', '2024-01-01Z');
insert into U&"x\000A# FILL IN: \001B[2J Orders" values (1, 1, 'ch_1', 47.5, 'eur', '2024-01-02Z');
insert into "SupportTickets" values (1, 1, 'Broken', 'refunded', '2024-01-03Z');
insert into "Refunds" values (1, 1, 4750, '2024-01-04Z');
reset search_path;
