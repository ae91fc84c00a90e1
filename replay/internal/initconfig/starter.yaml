{{define "marks"}}{{range .Marks}}
  {{mark .}}{{end}}{{end -}}
# Drafted by replaydiff init. Settle each line that is marked FILL IN and delete it. Then run: replaydiff check
version: 1

# Production is only read. The agent runs on a throwaway copy.
source:
  url: ${PRODUCTION_URL}
{{- if .UTC}}
  # Your framework keeps UTC in columns that have no zone, unless it was told otherwise.
  timezone: UTC
{{- end}}
{{- if .Exclude}}
  # Large logs, copied without their rows.
  exclude: {{list .Exclude}}
{{- end}}

{{if .Helpdesk}}{{template "helpdesk" .}}{{else -}}
# cache: {max_age: 12h}  # Keeps the masked copy on this disk, so that later commands start at once.

# One row for each case, replayed as of "at". Reviewers see handled_by. The agent gets the other
# columns as they are today, so leave out any that give the outcome away.
cases:
{{- template "marks" .Cases}}
  query: {{sql 4 .Cases.SQL}}
{{- with .FromChanges}}
  # When the person was done. The agent does not get this column.
  until: {{scalar .Until}}
{{- end}}

# What people did. Each column but case_id is compared with what the agent does.
human:
{{- range .Human}}{{template "marks" .}}
  - kind: {{.Name}}
    query: {{sql 6 .SQL}}
{{- end}}
{{- with .FromChanges}}
{{- if .Live}}
  # What they did to the rows that the role may write, read from the audit trail.
  - from: changes
    about: { {{- key .About.Key}}: {{scalar .About.Value -}} }
{{- else}}
  # With backups or a recording under rewind, this reads what they did to the rows that the role may write:
  # - from: changes
  #   about: { {{- key .About.Key}}: {{scalar .About.Value -}} }
{{- end}}
{{- else}}
  # If people also changed rows, and you know for which case:
  # - kind: db.orders.update
  #   query: select ticket_id as case_id, order_id as id, new_status as status from order_events
{{- end}}{{end}}

# Today's rows hold the answers, so whatever happened after a case is taken back.
rewind:
{{- if .Changes}}
  changes:
{{- range .Changes}}{{range .Marks}}
    {{mark .}}{{end}}
    # {{.Name}}
    - {{sql 6 .SQL}}
{{- end}}
{{- else}}
  {{mark "No audit table was recognised. Give backups or a recording (docs/guides/no-audit-table.md), or the agent sees today's values."}}
  # Older dumps. The closer they are to the cases, the fewer are doubtful.
  # backups:
  #   - dump: backups/*.dump
  # Or run "replaydiff record --out recording" for a week, which makes the past of its cases exact.
  # recorded: recording/
  # Or take updates back by hand.
  # sql:
  #   - update orders set status = 'delivered', refunded_at = null where refunded_at > @at
{{- end}}
  # Rows made after the case are hidden. "*" is every table that has the column.
  created:{{range .Created}}
    {{key .Key}}: {{scalar .Value}}{{else}} {}{{end}}

# All that the agent may do in the database. Write "orders(status, updated_at)" for some columns only.
role:
{{- if .HasCases}}
  {{mark "List the tables that the agent reads and writes."}}
{{- else}}
  {{mark "List the tables that the agent reads and writes. The cases were not found, so nothing is granted."}}
{{- end}}
  select: {{list .Select}}
  # insert: []
  # update: []
{{- if .Guarded}}
  {{mark (print "Row security guards " (join .Guarded ", ") ". Keep bypass_rls only if the agent bypasses it in production.")}}
  # As Supabase's service_role does.
  bypass_rls: true
  # Or else let the policies decide. Name the roles that they apply to, and give what they read under settings.
  # member_of: {{list .PolicyRoles}}
{{- end}}

# What the stand-in for Stripe knows. Amounts are in minor units: 4700 is EUR 47.
{{- if .Stripe}}
stripe:
{{- range .Stripe}}{{template "marks" .}}
  {{.Name}}: {{sql 4 .SQL}}
{{- end}}
{{- else}}
# No table of charges was found. Give Stripe's own objects or exports, and then {from: stripe} under human, or a query.
# stripe:
#   history: stripe/
#   charges: select charge_id as id, total_cents as amount, currency, paid_at as created from orders
{{- end}}

# Personal data, replaced before the agent or a report sees it. Columns were picked by name and look, so add what is missing.
mask:{{range .Mask}}
  {{key .Key}}: {{scalar .Value}}{{else}} {}{{end}}

# Any program that reads one case as JSON on stdin. It finds the copy in DATABASE_URL and Stripe in STRIPE_API_BASE.
agent:
  {{mark "Name the command that starts your agent."}}
  command: [./your-agent]
{{- with .App}}{{if or .Queues .Ignore}}

# Your backend, started for each worker (docs/guides/backend.md). The agent finds it at ${APP_BACKEND_URL}.
{{- if .Queues}}
# A case waits for the jobs of {{join .Queues " and "}}, whose own rows are not judged.
{{- end}}
app:
  {{mark "Give the commands and paths of your backend. If the agent neither calls it nor queues jobs, delete this section."}}
  backend:
    command: {{.Server}}
    ready: tcp
    {{if not .Ignore}}# {{end}}webhooks: {stripe: /webhooks/stripe}
{{- if .Worker}}
  worker:
    command: {{.Worker}}
{{- end}}
{{- if .Ignore}}

# The application's log of webhooks, which no person wrote.
compare:
  ignore: {{list .Ignore}}
{{- end}}
{{- else}}

# If the agent calls your backend, each worker starts one (docs/guides/backend.md). The agent finds it at ${APP_BACKEND_URL}.
# app:
#   backend: {command: {{.Server}}, ready: /health}
{{- end}}{{end}}
