version: 1
source: {dump: source.sql}
cases:
  last: 10
  query: select id, opened_at as at, body from tickets
human:
  - {kind: payout, query: "select ticket_id as case_id, account, amount, currency from payouts"}
role: {select: [notes], insert: [notes]}
agent:
  command: [sh, agent.sh]
  env: {PSQL: "${PSQL}"}
  timeout: 2m
compare:
  ignore: ["db.notes.*"]
  kinds:
    payout: {key: [account], money: true}
postgres: {provider: local}
