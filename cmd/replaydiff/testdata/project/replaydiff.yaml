version: 1
source: {dump: source.sql}
cases:
  query: select id, opened_at as at, body from tickets
  skip: {}
human:
  - {kind: payout, query: "select ticket_id as case_id, account, amount, currency from payouts"}
  - {kind: label, query: "select ticket_id as case_id, name from labels"}
role: {select: [tickets]}
agent: {command: [sh, agent.sh]}
compare:
  kinds:
    payout: {key: [account], money: true}
postgres: {provider: local}
