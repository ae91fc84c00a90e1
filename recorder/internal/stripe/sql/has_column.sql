-- Whether any invoiced charge has a value under this key.
select exists (select from objects where kind = 'charge' and data ? 'invoice' and data ? $1);
