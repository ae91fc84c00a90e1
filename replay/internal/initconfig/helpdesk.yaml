{{define "helpdesk"}}{{with .Helpdesk -}}
# Each turn of a conversation is a case.
helpdesk:
  kind: {{.Kind}}
  history: {{scalar .History}}
{{- with .HandoffTags}}
  {{mark "Check that these are the tags with which people pass a ticket on, and add the ids of any such groups."}}
  handoff: {tags: {{list .}}, groups: []}
{{- else}}
  # The tags, and the ids of groups, with which people pass a ticket on.
  handoff: {tags: [], groups: []}
{{- end}}
{{- end}}

# What people did.
human:
  - from: helpdesk
  {{mark "If the agent uses Stripe, switch on the next line and stripe.history. Without them, each of its payments is a difference."}}
  # - from: stripe
{{- end -}}
# Drafted by replaydiff init. Settle each line that is marked FILL IN and delete it. Then run: replaydiff check
version: 1

{{template "helpdesk" .}}
# stripe: {history: stripe/}    # from: replaydiff pull stripe --out stripe

# Personal data, replaced before the agent or a report sees it.
mask:{{range .Mask}}
  {{key .Key}}: {{scalar .Value}}{{end}}

# Any program that reads one turn as JSON on stdin. Its calls to the help desk reach a stand-in.
agent:
  {{mark "Name the command that starts your agent."}}
  command: [./your-agent]
