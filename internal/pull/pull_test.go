package pull

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

func eachProduct(t *testing.T, test func(t *testing.T, s *standIn, dir string)) {
	for _, name := range Products {
		t.Run(name, func(t *testing.T) { test(t, newStandIn(t, name), t.TempDir()) })
	}
}

func TestThrottlingAndLostConnectionsChangeNothing(t *testing.T) {
	eachProduct(t, func(t *testing.T, s *standIn, calm string) {
		s.pull(calm, daysAgo(45))
		s.intercept(misbehave())
		rough := t.TempDir()
		s.pull(rough, daysAgo(45))
		equal(t, "folder", contents(rough, true), contents(calm, true))
	})
}

func TestAStoppedPullGoesOnToTheSameFolder(t *testing.T) {
	needs.Time(t)
	eachProduct(t, func(t *testing.T, s *standIn, whole string) {
		s.pull(whole, daysAgo(45))
		total := s.asked("")
		for stop := total; stop > 0; stop -= 1 + total/12 {
			dir := t.TempDir()
			ctx, cancel := context.WithCancel(t.Context())
			s.intercept(func(n int, _ http.ResponseWriter, _ *http.Request) bool {
				if n >= stop {
					cancel()
				}
				return n >= stop
			})
			_, err := s.try(ctx, dir, daysAgo(45))
			if cancel(); !errors.Is(err, context.Canceled) || len(contents(dir, false)) > 1 {
				t.Fatalf("at request %d: %v, and readers see %v", stop, err, contents(dir, false))
			}
			for _, path := range must(filepath.Glob(filepath.Join(dir, pendingDir, "*"+extension))) {
				write(t, path, string(must(os.ReadFile(path)))+strings.Repeat(`{"id":"cut off by a kill`, 200))
			}
			s.intercept(nil)
			s.pull(dir, daysAgo(45))
			equal(t, fmt.Sprint("the folder after a stop at request ", stop), contents(dir, true), contents(whole, true))
			if stop == total {
				equal(t, "requests to go on: who we are, and the last page", s.asked(""), 2)
			}
		}
	})
}

func TestRefusedCredentialsNameTheirVariableAndLeaveNoFolder(t *testing.T) {
	eachProduct(t, func(t *testing.T, s *standIn, dir string) {
		variable := map[string]string{"stripe": stripeVariable, "zendesk": "ZENDESK_API_TOKEN", "intercom": "INTERCOM_TOKEN"}[s.product]
		s.env[variable] = "rk_live_revoked"
		_, err := s.try(t.Context(), filepath.Join(dir, "out"), time.Time{})
		mentions(t, usererr.Remedy(err), variable)
		equal(t, "requests, and files", []int{s.asked(""), len(must(os.ReadDir(dir)))}, []int{1, 0})
	})
}

func TestVariablesAreCheckedBeforeAnythingIsSent(t *testing.T) {
	for _, c := range []struct{ product, name, value, host string }{
		{"stripe", stripeVariable, "", ""},
		{"stripe", stripeVariable, "pk_live_" + token, ""},
		{"zendesk", "ZENDESK_EMAIL", "", ""},
		{"zendesk", "ZENDESK_API_TOKEN", token + "\nx", ""},
		{"zendesk", "ZENDESK_SUBDOMAIN", "help.acme.example/", ""},
		{"zendesk", "ZENDESK_SUBDOMAIN", "https://Acme.zendesk.com/", "acme.zendesk.com"},
		{"intercom", "INTERCOM_TOKEN", "", ""},
		{"intercom", "INTERCOM_REGION", "europe", ""},
		{"intercom", "INTERCOM_REGION", "EU", "api.eu.intercom.io"},
		{"intercom", "INTERCOM_REGION", "au", "api.au.intercom.io"},
	} {
		from, err := products[c.product]((&standIn{env: map[string]string{c.name: c.value}}).getenv)
		if c.host != "" {
			equal(t, "host", must(from, err).client().origin.Host, c.host)
		} else if mentions(t, err, c.name); usererr.Remedy(err) == "" || strings.Contains(err.Error(), token) {
			t.Errorf("%s=%q: %v", c.name, c.value, err)
		}
	}
}

func TestAReplyOfAnotherShapeIsNoEmptyList(t *testing.T) {
	eachProduct(t, func(t *testing.T, s *standIn, dir string) {
		path := map[string]string{"stripe": "charges", "zendesk": "ticket_events", "intercom": "contacts"}[s.product]
		endless := `{"data": [{"id": "x"}], "has_more": true, "pages": {"next": {"starting_after": "x"}}, "ticket_events": [{"id": 1}], "end_time": 1}`
		for _, reply := range []string{`{}`, `{"data": [{}], "ticket_events": [{}]}`, endless} {
			s.intercept(refuse(path, http.StatusOK, reply))
			if _, err := s.try(t.Context(), dir, time.Time{}); usererr.Remedy(err) == "" {
				t.Errorf("%s: got %v", reply, err)
			}
		}
	})
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
