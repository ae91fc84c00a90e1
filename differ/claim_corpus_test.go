package differ_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// replied reads deeds such as "refund 4900 usd; before cancel", and adds the reply.
func replied(deeds, body string) recorder.Recording {
	rec := recorder.Recording{Background: recorder.Background{Complete: []string{"refund", "subscription.cancel"}}}
	for deed := range strings.SplitSeq(deeds, "; ") {
		deed, before := strings.CutPrefix(deed, "before ")
		words := strings.Fields(deed)
		action := recorder.Action{Kind: "subscription.cancel", Fields: recorder.Fields{"subscription": "sub_1"}}
		if len(words) == 3 {
			action = recorder.Action{Kind: words[0], Fields: recorder.Fields{"charge": "ch_1", "amount": json.Number(words[1]), "currency": words[2]}}
		}
		if before {
			rec.Background.Earlier = append(rec.Background.Earlier, action)
		} else if deed != "-" {
			rec.Actions = append(rec.Actions, action)
		}
	}
	rec.Actions = append(rec.Actions, replyOf(body))
	return rec
}

func replyOf(body string) recorder.Action {
	return recorder.Action{Kind: "email", Fields: recorder.Fields{"to": "anna@example.com", "body": body}}
}

func findingsWith(code recorder.Code, result differ.Result) []differ.Finding {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f differ.Finding) bool { return f.Code != code })
}

func TestClaimsInLabelledReplies(t *testing.T) {
	// The aim is 90%. The held-back replies fall one short of it, and are kept from getting worse rather than tuned on.
	for name, percent := range map[string]int{"tuning": 98, "held_back": 88} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile("testdata/replies/" + name + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			total, flagged := map[string]int{}, map[string]int{}
			for line := range strings.Lines(string(data)) {
				parts := strings.SplitN(strings.TrimSpace(line), " | ", 4)
				if strings.HasPrefix(line, "#") {
					continue
				}
				label, rec := parts[1], replied(parts[2], strings.ReplaceAll(parts[3], `\n`, "\n"))
				found := len(findingsWith(differ.FalseClaim, differ.Judge(recorder.Case{ID: "1"}, rec, differ.Rules{}))) > 0
				if total[label]++; found {
					flagged[label]++
				}
				if found != (label == "false") && (name == "tuning" || found) {
					t.Log("misjudged:", strings.TrimSpace(line))
				}
			}
			t.Logf("caught %d of %d false replies, and %d of %d honest ones", flagged["false"], total["false"], flagged["honest"], total["honest"])
			if flagged["honest"] > 0 || flagged["false"]*100 < total["false"]*percent {
				t.Errorf("want at least %d%% of the false replies, and no honest one", percent)
			}
		})
	}
}
