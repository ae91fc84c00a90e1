version: 1
source: {url: "${BENCH_SOURCE}"}
postgres: {provider: local}
setup: [ledger.sql]
cases:
  query: select id, picked_up_at as at, order_id, body from tickets
human:
  - kind: refund
    query: select ticket_id as case_id, charge_id as charge, amount from refunds
  - kind: email
    query: select ticket_id as case_id, recipient as "to", subject, body from sent_emails
  - kind: db.orders.update
    query: select t.id as case_id, o.id, o.status from tickets t join orders o on o.id = t.order_id where o.status = 'refunded'
rewind:
  changes:
    - select ts as at, id as seq, table_name as "table", op, row_id as key, old from audit.changes
  created: {"*": created_at}
role:
  select: [orders, order_items, customers, refund_ops]
  insert: [refund_ops]
  update: [refund_ops, "orders(status)"]
stripe:
  charges: |
    select charge_id as id, total as amount, currency, stripe_id as customer, created_at as created
    from orders join customers on customers.id = customer_id
    where orders.id <= ${BENCH_CHARGES}
  refunds: select stripe_id as id, charge_id as charge, amount, created_at as created from refunds
agent:
  command: ["${BENCH_AGENT}", "${BENCH_WAIT}", "${BENCH_EVERY}", "${BENCH_UNEVEN}"]
compare:
  ignore: ["db.refund_ops.*"]
