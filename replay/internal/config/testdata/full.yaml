version: 1
source:
  url: ${PRODUCTION_URL}
  exclude: [page_views, "logs_*"]
  timezone: Europe/Amsterdam
postgres: {provider: local, bin: pg/bin}
setup: [agent.sql]

cases:
  last: ${LAST}
  query: select id, picked_up_at as at from tickets where queue = '${QUEUE}'
  skip: {00123: geëscaleerd, 1.10: by phone}

human:
  - &refund
    kind: refund
    query: select ticket_id as case_id, $$a$$, $1, '$${b}' from refunds
    optional: true
  - <<: *refund
    kind: credit
    leak_check: false

rewind:
  changes:
    - |
      select ts as at
      from audit
  created: {"*": created_at, payments: paid_at}
  sql: [delete from notes where at > @at]

role:
  select: &tables [orders, billing.customers]
  insert: *tables
  update: [refund_ops, orders(status, refunded_at, note), "stock(count)"]
  delete: []
  execute: [refund(bigint, text)]
  member_of: [support]
  settings: {Lock_Timeout: 0}

stripe:
  charges: select charge_id as id from orders

agent:
  command: [node, agent.js, 007, 1e3, "${STRIPE_API_BASE}"]
  timeout: 90s
  env:
    DSN: ${DATABASE_URL}
    VERSION: 1.10
    DEBUG: no
    EMPTY:

compare:
  handoff: []
  kinds:
    refund: {tolerance: {amount: 0.5}}
    return_items: {unordered: [item_ids, [a, b]], money: true}
