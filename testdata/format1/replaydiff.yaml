version: 1
source: {dump: source.sql, timezone: Europe/Amsterdam}
imports:
  helpdesk: {file: helpdesk.csv, timezone: Europe/Amsterdam, types: {id: integer, opened_at: time}}
mask: {orders.email: email}
cases:
  query: select id, opened_at as at, assignee as handled_by, body from imports.helpdesk
human:
  - {kind: refund, query: "select order_id as case_id, charge, amount from refunds"}
  - {kind: db.orders.update, query: "select order_id as case_id, order_id as id, 'refunded' as status from refunds"}
rewind:
  created: {"*": created_at}
  sql: ["update orders set status = 'paid' where id::text = @case_id::text"]
role:
  select: [orders]
  update: ["orders(status)"]
stripe:
  charges: select charge as id, total as amount, 'eur' as currency, created_at as created from orders
agent:
  command: ["${FORMAT1_AGENT}", -projecttest-agent, format1]
models: {openai: {}, cache: model-cache, mode: replay}
limits: {tokens: 1000, calls: 10, spend: {eur: 10000}}
postgres: {provider: local}
