version: 1
source: {dump: source.sql}
cases:
  query: select id, opened_at as at, body from tickets
human:
  - kind: label
    query: select id as case_id, label as name from tickets where label is not null
agent:
  command: [sh, agent.sh]
postgres: {provider: local}
