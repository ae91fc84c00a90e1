-- Whether any invoiced charge has a value under this key.
select exists (select from charge where data ? 'invoice' and data ? $1);
