create extension hstore;
create extension citext;
create domain short as varchar(20);
create table customers (
    id int generated always as identity primary key,
    email text not null unique,
    name text,
    first_name varchar(40),
    phone text unique,
    born date,
    passport text,
    shouted text generated always as (upper(name)) stored
);
insert into customers (email, name, first_name, phone, born, passport) values
    ('zoe.muller@post.test', 'Zoë Müller', 'Zoë', '+31 6 1234 5678', '1984-02-29', 'NX4417702'),
    ('Zoe.Muller@post.test', 'Quentin Abara', 'unknown', '020-555 0199', null, null),
    ('wang@post.test', '王小明', null, null, null, null);
create table products (id int primary key, name text, status text);
insert into products values (1, 'Blue Kettle', 'unknown');
create table tickets (id int primary key, sender text references customers (email), cc citext, body text, subject short, words tsvector);
insert into tickets values (1, 'zoe.muller@post.test', 'Wang@post.test',
    'Hi, Quentin here. Order 88 broke on 2026-03-14. Call 06-12345678, write to new.box@mail.test, '
    'pay to NL91 ABNA 0417 1643 00 or card 4242 4242 4242 4242. 请联系王小明。', 'From Quentin Abara', to_tsvector('simple', 'Quentin wang@post.test'));
create table mails (recipient text, copies varchar(60)[], headers json) partition by hash (recipient);
create table mails_0 partition of mails for values with (modulus 2, remainder 0);
create table mails_1 partition of mails for values with (modulus 2, remainder 1);
insert into mails values ('new.box@mail.test', '{WANG@POST.TEST,help@shop.test}', '{"to": "Zo\u00eb M\u00fcller",  "wang@post.test": 1.50}'),
    ('wang@post.test', null, '{"passport_seen": "NX4417702"}');
create materialized view contacts as select email, name from customers;
create materialized view contact_copies as select * from contacts;

create table audit (id serial, item_type text, doc jsonb, object text, row_data hstore, field text, old_value text);
insert into audit (item_type, doc) values
    ('customers', '{"email": ["former.one@post.test", "zoe.muller@post.test"], "born": "1984-02-28"}'),
    ('products', '{"id": 1, "name": "Red Kettle"}'),
    (null, '{"id": 1, "name": "Xanthe Oldname", "phone": 31687654321}');
insert into audit (item_type, object) values
    ('Customer', E'---\nid: 1\nname: Yorick\n  Folded\nemail: former.two@post.test\ntotal: !ruby/object:BigDecimal 18:0.47e2\n'),
    ('App\Models\Customer', '{"name":"Ren\u00e9e Laravel"}');
insert into audit (item_type, row_data) values ('customers', 'name => "Hester Store", id => 2, phone => NULL');
insert into audit (item_type, field, old_value) values ('customers', 'name', 'Evander Field'), ('products', 'name', 'Green Kettle');
create table customers_history (id int, name text);
insert into customers_history values (1, 'Simone History');
create table moves (at timestamptz, was text);
insert into moves values (now(), 'former.three@post.test');

create function keep() returns trigger language plpgsql as $$
begin
    insert into audit (doc) values (to_jsonb(old));
    return null;
end
$$;
create trigger keep after update or delete on customers for each row execute function keep();
alter table customers enable always trigger keep;
