version: 1
postgres: {provider: local}
source: {dump: schema.sql, timezone: America/Toronto}

cases:
  query: select id, opened as at, librarian as handled_by, branch, number from lending.requests

human:
  - kind: db.lending.loans.update
    query: select request as case_id, identifier || became as fields from lending.trail where entity like 'loans%'
  - kind: db.lending.fines.insert
    query: select request as case_id, id, member, cents from lending.fines

rewind:
  changes:
    - select logged as at, position as seq, entity as "table", event as op, identifier as key, was as old from lending.trail
  created: {lending.fines: issued}

role:
  select: [lending.members, lending.loans, lending.fines, lending.requests(id, branch, number)]
  insert: [lending.fines]
  update: ["lending.loans(due, renewals)"]

agent:
  command: [psql, --no-psqlrc, --set, ON_ERROR_STOP=1, --set, "request=${REPLAYDIFF_CASE}", --file, agent.sql]
