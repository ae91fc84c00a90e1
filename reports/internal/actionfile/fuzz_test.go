package actionfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
)

func FuzzTwoFilesAreJudgedOrRefusedByName(f *testing.F) {
	const refund = `{"kind": "refund", "fields": {"charge": "ch_1", "amount": 4700, "currency": "eur"}}`
	const mail = `{"kind": "email", "status": "refused", "fields": {"to": ["Ann <a@example.com>"], "body": "Chào", "at": "2024-05-01T09:00:00Z"}}`
	f.Add(`{"id": 1, "input": "Hi", "actions": [`+refund+`]}`, `{"case": "1", "trial": 2.0, "actions": [`+refund+`, `+mail+`]}`)
	f.Add("\uFEFF"+`[{"id": "a", "actions": [`+mail+`]}, {"id": "b", "actions": null}]`, `{"case": "a", "actions": [`+mail+`]}`)
	f.Add(`{"id": 1, "actions": [{"kind": "a", "fields": {"n": 1e999999999}}]}`, `{"case": 1, "actions": [{"kind": "a", "fields": {"n": [0.1]}}]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, human, agent string) {
		humanFile, agentFile := filepath.Join(dir, "human"), filepath.Join(dir, "agent")
		if err := errors.Join(os.WriteFile(humanFile, []byte(human), 0o600), os.WriteFile(agentFile, []byte(agent), 0o600)); err != nil {
			t.Fatal(err)
		}
		refused := func(err error, file string) bool {
			if err != nil && !strings.HasPrefix(err.Error(), file) {
				t.Errorf("the error does not name the file: %v", err)
			}
			return err != nil
		}
		cases, err := ReadHuman(humanFile)
		if refused(err, humanFile) {
			return
		}
		recordings, err := ReadAgent(agentFile, cases)
		if refused(err, agentFile) {
			return
		}
		for _, c := range cases {
			if c.ID == "" || len(recordings[c.ID]) == 0 {
				t.Fatalf("case %q has no id, or no recording", c.ID)
			}
			for _, recording := range recordings[c.ID] {
				result := differ.Judge(c, recording, differ.Rules{})
				if again := differ.Rejudge(result, differ.Rules{}); again.Verdict != result.Verdict || len(again.Findings) != len(result.Findings) {
					t.Errorf("case %q was %s, and judged again is %s", c.ID, result.Verdict, again.Verdict)
				}
			}
		}
	})
}
