package helpdesk_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/zendesk"
)

var handoff = desk.Handoff{Tags: []string{"needs_human"}, Groups: []string{"9"}}

var mixed = history{
	1: {
		{say: "Hello", set: object{"tags": tags("web")}}, {minute: 1, say: "Thanks, we have your request.", by: -1, via: "rule"},
		{minute: 2, say: "It is about my invoice."}, {minute: 5, by: anna, note: "Checking."},
		{minute: 6, by: anna, say: "Which one?", set: object{"status": "pending", "assignee_id": anna, "group_id": 5},
			trigger: object{"tags": tags("web", "sla")}},
		{minute: 60, say: "May's.\n\nOn 1 May 2024, Anna wrote:\n> Which one?", set: object{"status": "open"}},
		{minute: 70, by: anna, say: "Fixed.\n--\nAnna", set: object{"77": "billing"}}, {minute: 71, by: anna, set: object{"status": "solved"}},
		{minute: 6000, by: -1, via: "rule", set: object{"status": "closed"}},
	},
	2: {{say: "Anyone?"}},
	3: {{say: "Reset?"}, {minute: 1, by: robot, say: "See this article."}},
	4: {{say: "Again"}, {minute: 1, by: anna, say: "Merged.", set: object{"tags": tags("closed_by_merge")}}},
	5: {{say: "Pills", set: object{"tags": tags("spam")}}},
	6: {{say: "Lawyer!"}, {minute: 3, by: anna, set: object{"group_id": 9}},
		{minute: 5, by: ben, say: "I will call you.", set: object{"status": "pending"}}},
}

func write(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// story lists each turn's messages and the person's actions, and why each other ticket is skipped.
func story(h *desk.History) (lines []string) {
	for _, ticket := range h.Ordered() {
		turns, skipped := ticket.Turns(handoff)
		if skipped != "" {
			lines = append(lines, fmt.Sprint(ticket.ID, " ", skipped))
		}
		for _, turn := range turns {
			said := turn.Conversation()
			lines = append(lines, fmt.Sprintf("%s +%v, %d lines to %q", turn.ID(), turn.At().Sub(noon), len(said), said[len(said)-1].Body))
			for _, action := range h.Work(turn, turn.Answer().At.Add(10*time.Minute), handoff).Actions {
				delete(action.Fields, "ticket")
				lines = append(lines, "  "+action.Kind+" "+encode(action.Fields))
			}
		}
	}
	return lines
}

func read(t testing.TB, files map[string]string) *desk.History {
	t.Helper()
	h, err := desk.Read(write(t, files), zendesk.Face{})
	check(t, err)
	return h
}

func TestAuditsGiveWhatThePersonDid(t *testing.T) {
	want := []string{
		`1-1 +2m0s, 3 lines to "It is about my invoice."`,
		`  ticket.note {"body":"Checking."}`, `  ticket.reply {"body":"Which one?"}`, `  ticket.update {"status":"pending"}`,
		`1-2 +1h0m0s, 6 lines to "May's."`,
		`  ticket.reply {"body":"Fixed."}`, `  ticket.update {"custom_fields.77":"billing","status":"solved"}`,
		"2 no answer", "3 answered by a bot", "4 merged", "5 spam",
		`6-1 +0s, 1 lines to "Lawyer!"`, "  escalate {}",
	}
	events := mixed.replies(func(f forms) object { return object{"ticket_events": f.events} })
	for name, files := range map[string]map[string]string{
		"audits":        {"a": mixed.audited()},
		"ticket events": {"a": events, "manifest.json": `{"format": 1, "counts": {}}`},
		"all at once":   {"a": events, "b": mixed.export(), "c": mixed.audited(), "d": events},
		"bare items":    {"a": encode(staff) + mixed.lines(func(id int, f forms) []any { return append(f.events, f.ticket, customer(id)) })},
	} {
		h := read(t, files)
		if diff := cmp.Diff(want, story(h)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		frozen, err := desk.FromObjects(h.Objects)
		if check(t, err); !slices.Equal(want, story(frozen)) {
			t.Errorf("%s reads otherwise from a snapshot: %q", name, story(frozen))
		}
		packed, err := h.Pack()
		check(t, err)
		cached, err := desk.Unpack(packed)
		if check(t, err); !slices.Equal(want, story(cached)) {
			t.Errorf("%s reads otherwise from a cache: %q", name, story(cached))
		}
	}
}

func zipped(t *testing.T, files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		w, err := archive.Create(name)
		check(t, err)
		fmt.Fprint(w, text)
	}
	check(t, archive.Close())
	return out.String()
}

func TestAnExportReadsTheSameHoweverItWasSaved(t *testing.T) {
	export := mixed.export()
	want, lines := story(read(t, map[string]string{"a.json": export})), strings.SplitAfter(strings.TrimSpace(export), "\n")
	if !slices.Contains(want, `  ticket.reply {"body":"Fixed."}`) || strings.Count(fmt.Sprint(want), "ticket.update") != 2 {
		t.Fatalf("want the replies, and an update only in the last turn of tickets 1 and 6: %q", want)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	check(t, err)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, export)
	check(t, w.Close())
	head, tail := strings.Join(lines[:3], ""), strings.Join(lines[3:], "")
	apart := map[string]string{"tickets.json": mixed.replies(func(forms) object { return object{"groups": []any{}} })}
	for id := range mixed {
		apart[fmt.Sprintf("comments/%d.json", id)] = encode(object{"comments": mixed.forms(id).comments})
	}
	for name, files := range map[string]map[string]string{
		"split":             {"z/1.json": head, "a/2.json": tail, ".DS_Store": "x", "README.txt": "x"},
		"overlapping":       {"1.json": export, "2.json": tail},
		"zipped":            {"e.zip": zipped(t, map[string]string{"./e/1.json": head, "e/2.json": tail, "__MACOSX/e/._1.json": "x"})},
		"gzipped":           {"e.gz": packed.String()},
		"marked and joined": {"e.json": "\uFEFF" + strings.ReplaceAll(head, "\n", "\r\n") + "\uFEFF" + tail},
		"UTF-16":            {"e.json": wide},
		"one array":         {"e.json": "\uFEFF [" + strings.Join(lines, ",") + "]\n"},
		"replies in order":  {"e.json": mixed.replies(func(f forms) object { return object{"comments": f.comments} })},
		"replies apart":     apart,
	} {
		if diff := cmp.Diff(want, story(read(t, files))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestABadHistoryIsRefusedWithARemedy(t *testing.T) {
	export := mixed.export()
	for name, content := range map[string]string{
		"empty": "", "CSV": "Id,Subject\n1,Hello\n", "cut off": export[:len(export)-20], "an open array": `[{"id": 1, "subject": "x"}`,
		"a stray bracket": export + "]", "a broken zip": "PK\x03\x04", "Intercom's": `{"type": "conversation", "id": "1", "title": "x"}`,
		"an error": `{"error": "Forbidden"}`, "no time": `{"id": 1, "comments": [{"body": "x", "created_at": "soon"}]}`,
		"comments of no ticket": export + `{"tickets": []}{"comments": [{"body": "x", "created_at": "2020-01-01T00:00:00Z"}]}`,
	} {
		if _, err := desk.Read(write(t, map[string]string{"page-1.json": content}), zendesk.Face{}); usererr.Remedy(err) == "" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	small := history{1: mixed[1][2:5]}
	for _, seed := range []string{small.export(), small.audited(), small.replies(func(f forms) object { return object{"ticket_events": f.events} })} {
		f.Add(seed)
	}
	file := filepath.Join(f.TempDir(), "1.json")
	f.Fuzz(func(t *testing.T, content string) {
		check(t, os.WriteFile(file, []byte(content), 0o600))
		h, err := desk.Read(file, zendesk.Face{})
		if err != nil {
			return
		}
		frozen, err := desk.FromObjects(h.Objects)
		if check(t, err); !slices.Equal(story(h), story(frozen)) {
			t.Errorf("a snapshot changes %q to %q", story(h), story(frozen))
		}
		for v := range h.NewAccount(recorder.Case{At: noon}, desk.Turn{}, handoff, "").Tickets() {
			if v.Updated.After(noon) {
				t.Errorf("ticket %s is from %v", v.ID, v.Updated)
			}
		}
	})
}

// BenchmarkImport gives the cost of a ticket among 100,000 (with -short, 10,000) over its cost among a tenth as many. 1 is linear.
func BenchmarkImport(b *testing.B) {
	measure := func(tickets int) (seconds, bytes float64) {
		many := history{}
		for id := range tickets {
			many[id+1] = mixed[1]
		}
		dir := write(b, map[string]string{"export.json": many.export()})
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		h, err := desk.Read(dir, zendesk.Face{})
		check(b, err)
		story(h)
		seconds = time.Since(start).Seconds()
		runtime.GC()
		runtime.ReadMemStats(&after)
		return seconds / float64(len(h.Tickets)), (float64(after.HeapAlloc) - float64(before.HeapAlloc)) / float64(len(h.Tickets))
	}
	size := 100_000
	if testing.Short() {
		size = 10_000
	}
	for b.Loop() {
		fewSeconds, fewBytes := measure(size / 10)
		seconds, bytes := measure(size)
		b.ReportMetric(seconds/fewSeconds, "time-ratio")
		b.ReportMetric(bytes/fewBytes, "memory-ratio")
		b.ReportMetric(seconds*1e6, "µs/ticket")
		b.ReportMetric(bytes, "B/ticket")
	}
}
