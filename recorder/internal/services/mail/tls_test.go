package mail

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

func newRedirect(t *testing.T) *httpproxy.Redirect {
	t.Helper()
	redirect, err := httpproxy.NewRedirect(nil)
	must(t, err)
	t.Cleanup(func() { must(t, redirect.Close()) })
	return redirect
}

func TestClientsThatInsistOnTLS(t *testing.T) {
	redirect := newRedirect(t)
	sink, j := startWith(t, redirect)
	python := exec.Command(needs.Program(t, "python3"), "testdata/tls.py", fmt.Sprint(sink.Port()), fmt.Sprint(sink.TLSPort()))
	python.Env = append(os.Environ(), "SSL_CERT_FILE="+redirect.Env("")["SSL_CERT_FILE"])
	if out, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	sink.Use(nil, nil)
	if rec := recording(t, j); len(rec.Actions) != 3 || len(rec.Problems) != 0 {
		t.Errorf("want three mails and no problem, got %+v", rec)
	}
}

func TestAHandshakeThatFailsIsBlocked(t *testing.T) {
	distrust := &tls.Config{RootCAs: x509.NewCertPool()}
	for _, c := range []struct {
		dial   func(string, *tls.Config) (*smtp.Client, error)
		port   func(*Sink) int
		remedy string
	}{
		{smtp.DialStartTLS, (*Sink).Port, "SSL_CERT_FILE"},
		{smtp.DialTLS, (*Sink).TLSPort, "SSL_CERT_FILE"},
		{smtp.DialTLS, (*Sink).Port, "SMTPS_PORT"},
	} {
		sink, j := start(t)
		if client, err := c.dial(fmt.Sprint("127.0.0.1:", c.port(sink)), distrust); err == nil {
			if send(client, hello) == nil {
				t.Fatal("the mail was sent")
			}
			client.Close()
		}
		for len(recording(t, j).Events) == 0 {
			time.Sleep(time.Millisecond)
		}
		if got := recording(t, j).Problems; len(got) != 1 || got[0].Code != recorder.Blocked || !strings.Contains(got[0].Message, c.remedy) {
			t.Errorf("want a problem that names %s, got %+v", c.remedy, got)
		}
	}
}

func TestGoOnMacOSIsNotOfferedTLS(t *testing.T) {
	sink, _ := start(t)
	for _, c := range []struct {
		system, name string
		want         bool
	}{{"darwin", "localhost", false}, {"darwin", "[127.0.0.1]", true}, {"linux", "localhost", true}} {
		sink.mu.Lock()
		sink.system = c.system
		sink.mu.Unlock()
		client := dial(t, sink)
		must(t, client.Hello(c.name))
		if got, _ := client.Extension("STARTTLS"); got != c.want {
			t.Errorf("%+v: offered %v", c, got)
		}
	}
}
