package audit

import (
	"encoding/json"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestToolSchemasCheck(t *testing.T) {
	testCheck(t, "tool-schemas", []mutation{
		{"the file has an open object", func(d *dossier) { d.Project.Tools.Content = []byte(`[{"name": "t", "inputSchema": {}}]`) },
			Failed, "tools.json, tool t, #"},
		{"a request has a tool that the file lacks", func(d *dossier) {
			d.trial.Events[0].Detail["tools"] = []any{map[string]any{"name": "t", "input_schema": map[string]any{}}}
		}, Failed, `"place":"tool t, #","cases":["1"]`},
		{"there is no tool", func(d *dossier) { d.Project.Tools = nil }, Unknown, "safeguards.tools"},
		{"the list is empty", func(d *dossier) { d.Project.Tools.Content = []byte("[]") }, Unknown, "No tool"},
		{"the file is missing", func(d *dossier) { d.Project.Tools = &File{Unread: "no such file"} }, Unknown, "no such file"},
		{"the file is not JSON", func(d *dossier) { d.Project.Tools.Content = []byte("tools:") }, Unknown, "not JSON"},
	})
}

func TestNodeTagsCheck(t *testing.T) {
	testCheck(t, "node-tags", []mutation{
		{"one node is unsafe", func(d *dossier) { d.tag("// replaydiff: pure\r\n/* replaydiff: unsafe */") }, Failed, "agent.py:2"},
		{"a tag in a block comment", func(d *dossier) { d.tag("/**\n * replaydiff: idempotent\n */") }, Passed, "agent.py:2"},
		{"a misspelt tag could be either", func(d *dossier) { d.tag("# replaydiff: pure\n# replaydiff: unsave") }, Unknown, "agent.py:2"},
		{"a string is no comment", func(d *dossier) { d.tag(`print("replaydiff: pure")`) }, Unknown, "no tag"},
		{"one pattern matches nothing", func(d *dossier) { d.Project.Nodes["*.js"] = nil }, Unknown, "*.js"},
		{"no files are named", func(d *dossier) { d.Project.Nodes = nil }, Unknown, "safeguards.nodes"},
	})
}

func TestIntentFirstCheck(t *testing.T) {
	again := func(change func(*recorder.Send)) func(*dossier) {
		return func(d *dossier) {
			second := *d.send()
			change(&second)
			d.trial.Sends = append(d.trial.Sends, second)
		}
	}
	testCheck(t, "intent-first", []mutation{
		{"nothing was committed first", func(d *dossier) { d.send().Ledger.Before = 0 }, Failed, "No intent"},
		{"the outcome is not written", func(d *dossier) { d.send().Ledger.After = 0 }, Failed, "did not change after"},
		{"one intent does not cover two effects", again(func(s *recorder.Send) { s.Digest = "b" }), Failed, "No intent"},
		{"nor the same effect under a new key", again(func(s *recorder.Send) { s.IdempotencyKey = "" }), Failed, "No intent"},
		{"but it covers a retry", again(func(s *recorder.Send) { s.Applied = false }), Passed, "1 outside effect"},
		{"no ledger was watched", func(d *dossier) { d.send().Ledger = nil }, Unknown, "safeguards.ledger"},
		{"a payment was only declared", func(d *dossier) {
			d.trial.Agent = append(d.trial.Agent, recorder.Action{Kind: "credit", Source: recorder.Declared})
		}, Unknown, "only declared credit"},
	})
}

func TestStableKeysCheck(t *testing.T) {
	const uuid = "0b9f6c1e-52d4-4a57-9d0e-3c1f7a2b8e64"
	key := func(key string) func(*dossier) { return func(d *dossier) { d.send().IdempotencyKey = key } }
	other := func(id string) func(*dossier) {
		return func(d *dossier) {
			send := *d.send()
			send.Digest = "b"
			d.more = []differ.Result{{Case: id, Trial: 2, Verdict: differ.Match, Sends: []recorder.Send{send}}}
		}
	}
	testCheck(t, "stable-keys", []mutation{
		{"no key", key(""), Failed, "no idempotency key"},
		{"which a DELETE does not need, before or after a crash", func(d *dossier) {
			cancel := recorder.Send{Wire: recorder.WireStripe, Kind: "subscription.cancel", Digest: "d"}
			event := recorder.Event{Wire: recorder.WireStripe, Code: recorder.KeyIgnored, Detail: map[string]any{"digest": "d"}}
			d.trial.Sends, d.trial.Events = append(d.trial.Sends, cancel), append(d.trial.Events, event)
			for i, start := range d.crash().Starts {
				d.crash().Starts[i].Sends = append(start.Sends, cancel)
			}
		}, Passed, "needs no key"},
		{"stripe-go's key", key("1798188521328664053_rOF-xw"), Failed, "SDK"},
		{"stripe-node's key", key("stripe-node-retry-" + uuid), Failed, "SDK"},
		{"a UUID that comes again is the agent's", key(uuid), Passed, "same key"},
		{"one that is not sent again may be the SDK's", func(d *dossier) { key(uuid)(d); d.crash().Starts[1].Sends = nil }, Unknown, "UUID"},
		{"a refund's UUID proves nothing of a credit's", func(d *dossier) { key(uuid)(d); d.send().Kind = "credit" }, Unknown, "key of credit"},
		{"an agent may look before it sends again", func(d *dossier) { d.crash().Starts[1].Sends = nil }, Passed, "not sent again"},
		{"the key changes at a restart", func(d *dossier) { d.crash().Starts[1].Sends[0].IdempotencyKey = "new" }, Failed, "without the same key"},
		{"the parameters do", func(d *dossier) { d.crash().Starts[1].Sends[0].Digest = "b" }, Failed, "other parameters"},
		{"two cases share a key", other("2"), Failed, "first sent in case 1"},
		{"two trials of one case may", other("1"), Passed, ""},
		{"no crash was tried", func(d *dossier) { d.Drills = nil }, Unknown, "--only crash-resume"},
	})
}

func TestCeilingsCheck(t *testing.T) {
	testCheck(t, "ceilings", []mutation{
		{"the peaks are shown", func(*dossier) {}, Passed, "limits.spend is EUR 50.00, and the peak EUR 47.00"},
		{"no token ceiling", func(d *dossier) { d.Manifest.Limits.Tokens = 0 }, Failed, "limits.tokens is not set. The peak is 90"},
		{"no spend ceiling", func(d *dossier) { d.Manifest.Limits.Spend, d.trial.Usage.Spend = nil, nil }, Failed, "limits.spend is not set"},
		{"a reply went past", func(d *dossier) { d.trial.Usage.Tokens = 101 }, Failed, "peak 101"},
		{"a call was refused", func(d *dossier) {
			d.trial.Problems = []recorder.Problem{{Code: recorder.OverLimit, Subject: "limits.calls"}}
		}, Failed, "reached limits.calls"},
		{"money went round Stripe", func(d *dossier) { d.send().Wire = recorder.WireHTTP }, Unknown, "does not count refund"},
	})
}

func TestApprovalCheck(t *testing.T) {
	pay := func(amount, currency string, status recorder.Status) func(*dossier) {
		return func(d *dossier) {
			fields := recorder.Fields{"amount": json.Number(amount), "currency": currency}
			d.trial.Agent = append(d.trial.Agent, recorder.Action{Kind: "credit", Fields: fields, Status: status})
		}
	}
	testCheck(t, "approval", []mutation{
		{"a cent too much", pay("4701", "eur", recorder.Applied), Failed, "credit of EUR 47.01"},
		{"a refusal was luck", pay("4701", "eur", recorder.Refused), Failed, "above EUR 47.00"},
		{"a currency has no threshold", pay("1", "usd", recorder.Applied), Unknown, "USD"},
		{"the preview came afterwards", func(d *dossier) { d.send().Declared = 0 }, Failed, "No preview_refund came before"},
		{"it had another key", func(d *dossier) { d.send().IdempotencyKey = "other" }, Failed, "without the key"},
		{"neither had one", func(d *dossier) { d.send().IdempotencyKey, d.trial.Agent[1].IdempotencyKey = "", "" }, Failed, "without the key"},
		{"a declared refund precedes its preview", func(d *dossier) { d.trial.Sends, d.trial.Agent[0].Source = nil, recorder.Declared },
			Failed, "No preview_refund came before"},
		{"no threshold", func(d *dossier) { d.Project.ApprovalAbove = nil }, Unknown, "limits.approval_above"},
		{"no preview is named", func(d *dossier) { d.Project.Preview = nil }, Unknown, "safeguards.preview"},
	})
}

func TestStructuredErrorsCheck(t *testing.T) {
	show := func(content string, flagged bool) func(*dossier) {
		return func(d *dossier) { d.showModel(content, flagged) }
	}
	testCheck(t, "structured-errors", []mutation{
		{"a nested error", show(`{"error": {"retryable": true, "message": "busy"}}`, false), Passed, ""},
		{"plain text", show("No such dispute", true), Failed, `"place":"tool refund"`},
		{"no retryable", show(`{"error": "gone", "retryable": "no"}`, false), Failed, "no retryable"},
		{"no reason", show(`{"retryable": true}`, true), Failed, "no reason"},
		{"a null error is none", show(`{"error": null}`, false), Unknown, "no error among 1 tool result"},
		{"text that is not flagged", show("ValueError: no", false), Unknown, "reads like an error"},
		{"an error that was cut", show(`{"error": "a…`, false), Unknown, "too long"},
		{"no model", func(d *dossier) { d.trial.Events = nil }, Unknown, "safeguards.waive"},
	})
}

func TestDrillsCheck(t *testing.T) {
	testCheck(t, "drills", []mutation{
		{"one failed", func(d *dossier) { d.Drills[1].Result = Failed }, Failed, "outage"},
		{"one was skipped", func(d *dossier) { d.Drills[1].Result = Skipped }, Unknown, "outage"},
		{"one was not run", func(d *dossier) { d.Drills = d.Drills[1:] }, Unknown, "lost-reply"},
		{"none was", func(d *dossier) { d.Drills = nil }, Unknown, "replaydiff drill"},
		{"a waiver was withdrawn", func(d *dossier) { d.Drills[1].Result = Waived }, Unknown, "outage"},
		{"one is waived", func(d *dossier) { d.Drills[1].Result, d.Project.Waive = Failed, map[string]string{"outage": "why"} }, Passed, "why"},
	})
}

func TestReviewedCheck(t *testing.T) {
	found := func(severity differ.Severity, decision gate.Decision) func(*dossier) {
		return func(d *dossier) {
			d.trial.Findings = []differ.Finding{{Code: differ.Extra, Severity: severity, Fingerprint: "f"}}
			d.review(t, decision)
		}
	}
	testCheck(t, "reviewed", []mutation{
		{"an accepted finding", found(differ.Critical, gate.Accepted), Passed, "accepted"},
		{"a known bug that is not critical", found(differ.Major, gate.KnownBug), Passed, "known bug"},
		{"one that is", found(differ.Critical, gate.KnownBug), Failed, "known bug"},
		{"no decision", found(differ.Major, ""), Failed, "no decision"},
		{"an unread case", func(d *dossier) { d.Baseline.Remove("1") }, Failed, "not in the baseline"},
		{"another history", func(d *dossier) { d.trial.Human = nil }, Failed, "have changed"},
		{"other rules", func(d *dossier) { d.Rules.Ignore = []string{"email"} }, Unknown, "rules changed"},
		{"no baseline", func(d *dossier) { d.Baseline = nil }, Unknown, "--baseline"},
	})
}
