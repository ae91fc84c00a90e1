package review_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/reports/review"
)

type object = map[string]any

func editOf(changes ...object) object { return object{"changes": changes} }

func put(entry gate.Entry) object { return object{"case": entry.Case, "now": entry} }

// request is a sound one, as the page makes it.
func (s sample) request(t *testing.T, method, path string, body any) *http.Request {
	t.Helper()
	address, err := url.Parse(s.url)
	check(t, err)
	data, err := json.Marshal(body)
	check(t, err)
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+address.Host+path, bytes.NewReader(data))
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+address.Query().Get("token"))
	request.URL.RawQuery = address.RawQuery
	return request
}

func want(t *testing.T, request *http.Request, status int, text string) {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	if response.StatusCode != status || !strings.Contains(string(body), text) {
		t.Errorf("%s %s gave %d %.300s, want %d with %q", request.Method, request.URL.Path, response.StatusCode, body, status, text)
	}
}

func (s sample) patch(t *testing.T, edit object, status int, text string) {
	t.Helper()
	want(t, s.request(t, http.MethodPatch, "/baseline", edit), status, text)
}

func (s sample) wantNoFile(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(s.baseline); err == nil {
		t.Error("the baseline was written")
	}
}

func TestOnlyLoopbackWithTheTokenIsAnswered(t *testing.T) {
	s := serveSample(t)
	if !strings.HasPrefix(s.url, "http://127.0.0.1:") {
		t.Errorf("address = %s, want loopback", s.url)
	}
	for _, route := range [][2]string{{"GET", "/"}, {"GET", "/baseline"}, {"PATCH", "/baseline"}} {
		for reason, mutate := range map[string]func(*http.Request){
			"no token": func(r *http.Request) { r.URL.RawQuery, r.Header = "", http.Header{} },
			"old token": func(r *http.Request) {
				r.URL.RawQuery, r.Header = "token=old", http.Header{"Authorization": {"Bearer old"}}
			},
			"another host": func(r *http.Request) { r.Host = "localhost.example" },
		} {
			t.Run(reason, func(t *testing.T) {
				request := s.request(t, route[0], route[1], editOf(put(s.drafts["match"])))
				mutate(request)
				want(t, request, http.StatusForbidden, "error")
			})
		}
	}
	s.wantNoFile(t)

	tunnelled := s.request(t, http.MethodGet, "/", nil)
	tunnelled.Host = "localhost:8000"
	want(t, tunnelled, http.StatusOK, "<!doctype html>")
}

func TestAnUnsoundEditChangesNothing(t *testing.T) {
	s := serveSample(t)
	disguised, softened := s.drafts["match"], s.decided("critical", gate.Accepted)
	disguised.Case, softened.Findings[0].Severity = "error", differ.Note
	for reason, test := range map[string]struct {
		change object
		want   string
	}{
		"a critical finding, unconfirmed": {put(s.decided("critical", gate.Accepted)), "second, explicit step"},
		"the same as a known bug":         {put(s.decided("critical", gate.KnownBug)), "second, explicit step"},
		"the same, sent as a note":        {put(softened), "second, explicit step"},
		"an error":                        {put(s.decided("error", gate.Accepted)), "cannot be accepted"},
		"an error, undecided":             {put(s.drafts["error"]), "cannot be accepted"},
		"an error, sent as a match":       {put(disguised), "not as the run has it"},
		"an unknown decision":             {put(s.decided("major", "maybe")), "must be accepted or known_bug"},
		"an unknown case":                 {object{"case": "9"}, "has no case 9"},
	} {
		t.Run(reason, func(t *testing.T) {
			s.patch(t, editOf(put(s.drafts["match"]), test.change), http.StatusConflict, test.want)
		})
	}
	s.patch(t, object{"compare": "other"}, http.StatusConflict, "not the run's compare rules")
	s.patch(t, object{"accept": "all"}, http.StatusBadRequest, "not an edit")
	s.wantNoFile(t)
}

func TestEditsMadeMeanwhileStand(t *testing.T) {
	s := serveSample(t)
	theirs, foreign := s.decided("major", gate.KnownBug), s.drafts["match"]
	foreign.Case = "of another run"
	s.write(t, theirs, foreign)

	s.patch(t, editOf(put(s.decided("major", gate.Accepted))), http.StatusConflict, "meanwhile")
	critical := s.decided("critical", gate.Accepted)
	for range 2 { // as after a lost reply
		s.patch(t, object{"changes": []object{put(critical)}, "confirmed": true}, http.StatusOK, "")
	}
	if diff := cmp.Diff([]gate.Entry{critical, theirs, foreign}, s.read(t).Cases); diff != "" {
		t.Errorf("baseline (-want +got):\n%s", diff)
	}
}

func TestUndoPutsBackWhatAnEarlierRunLeft(t *testing.T) {
	s := serveSample(t)
	old, now := s.decided("critical", gate.KnownBug), s.drafts["match"]
	old.Case = now.Case
	before := gate.NewBaseline(differ.Rules{Ignore: []string{"tag"}})
	check(t, before.Put(old))
	data, err := before.Marshal()
	check(t, err)
	check(t, os.WriteFile(s.baseline, data, 0o600))

	s.patch(t, editOf(object{"case": now.Case, "was": old, "now": now}), http.StatusOK, "")
	if s.read(t).RulesHash != before.RulesHash {
		t.Error("a decision took the new rules in")
	}
	s.patch(t, object{"compare": gate.HashRules(differ.Rules{})}, http.StatusOK, "")
	if s.read(t).RulesHash == before.RulesHash {
		t.Error("the new rules were not taken in")
	}
	s.patch(t, object{"compare": before.RulesHash}, http.StatusOK, "")
	s.patch(t, editOf(object{"case": now.Case, "was": now, "now": old}), http.StatusOK, "")
	if diff := cmp.Diff(before, s.read(t)); diff != "" {
		t.Errorf("baseline (-want +got):\n%s", diff)
	}
}

func TestADamagedBaselineStopsTheStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	check(t, os.WriteFile(path, []byte("{"), 0o600))
	if _, err := review.Listen(sampleRun(t), review.Options{Baseline: path}); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("error = %v, want one that names the file", err)
	}
}
