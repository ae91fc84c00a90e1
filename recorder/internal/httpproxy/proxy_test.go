package httpproxy_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
	. "github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stub"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// A rig is a proxy with one stub. Its hosts end in .invalid, which can never resolve.
type rig struct {
	*Proxy
	journal    *journal.Journal
	redirect   *Redirect
	stubs      service.Server
	unreadable chan string
}

func newRig(t *testing.T, allow ...string) *rig {
	t.Helper()
	redirect, err := NewRedirect(allow)
	check(t, err)
	t.Cleanup(func() { check(t, redirect.Close()) })
	r := &rig{redirect: redirect, journal: journal.New(time.Now()), unreadable: make(chan string, 10)}
	backend, err := stub.New([]stub.Stub{
		{Name: "chat", Match: "POST hooks.chat.invalid/*", Body: "ok"},
		{Name: "crm", Match: "*.crm.invalid/contacts", Status: 422},
	})
	check(t, err)
	endpoint, err := backend.Listen(service.Worker{})
	check(t, err)
	session, err := endpoint.Begin(&service.Trial{Journal: r.journal, Gate: writegate.New(r.journal, writegate.Options{})})
	check(t, err)
	r.stubs = session.(service.Server)
	r.Proxy, err = Listen(redirect, r)
	check(t, err)
	t.Cleanup(func() { check(t, r.Close()) })
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !r.stubs.Serve(w, request) {
		Block(r.journal, w, request)
	}
}

func (r *rig) Unreadable(host string, why Unreadable) { r.unreadable <- host + ": " + string(why) }

func (r *rig) client(roots *x509.CertPool) *http.Client {
	if roots == nil {
		roots = x509.NewCertPool()
		pem, _ := os.ReadFile(r.redirect.Env("")["NODE_EXTRA_CA_CERTS"])
		roots.AppendCertsFromPEM(pem)
	}
	proxy := &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", r.Port())}
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

func (r *rig) recording(t *testing.T) recorder.Recording {
	t.Helper()
	recording, err := r.journal.Recording()
	check(t, err)
	return recording
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func post(t *testing.T, client *http.Client, address, contentType, body string) string {
	t.Helper()
	reply, err := client.Post(address, contentType, strings.NewReader(body))
	check(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	check(t, err)
	return fmt.Sprint(reply.StatusCode, " ", string(text))
}

func TestAStubRecordsTheRequestsFields(t *testing.T) {
	for _, test := range []struct {
		reason, address, contentType, body string
		want                               recorder.Fields
	}{
		{
			"JSON keeps its numbers", "https://hooks.chat.invalid/a?room=7", "application/json", `{"sum": 47.10, "path": "mine"}`,
			recorder.Fields{"sum": json.Number("47.10"), "body_path": "mine", "path": "/a", "room": "7", "method": "POST"},
		},
		{
			"a form's key is not kept", "http://HOOKS.chat.invalid/a", "application/x-www-form-urlencoded", "to=a&to=b&token=xoxb",
			recorder.Fields{"to": []any{"a", "b"}, "token": "[redacted]", "path": "/a", "method": "POST"},
		},
		{
			"other text is the body", "https://hooks.chat.invalid:8443/", "text/plain", "hello",
			recorder.Fields{"body": "hello", "path": "/", "method": "POST"},
		},
	} {
		t.Run(test.reason, func(t *testing.T) {
			r := newRig(t)
			if reply := post(t, r.client(nil), test.address, test.contentType, test.body); reply != "200 ok" {
				t.Errorf("the reply is %q", reply)
			}
			test.want["host"] = "hooks.chat.invalid"
			want := []recorder.Action{{Kind: "http.chat", Fields: test.want, Status: recorder.Applied, Source: recorder.Observed}}
			if diff := cmp.Diff(want, r.recording(t).Actions); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFailingStubGivesARefusedActionAndAReadNone(t *testing.T) {
	r := newRig(t)
	post(t, r.client(nil), "https://eu.crm.invalid/contacts", "", "")
	reply, err := r.client(nil).Get("https://eu.crm.invalid/contacts")
	check(t, err)
	reply.Body.Close()
	if got := r.recording(t); len(got.Actions) != 1 || got.Actions[0].Status != recorder.Refused || len(got.Events) != 2 {
		t.Errorf("recorded %+v", got)
	}
}

func TestOtherCallsAreBlocked(t *testing.T) {
	r := newRig(t)
	for _, address := range []string{"https://eu.crm.invalid/contacts/7?key=secret", "http://hooks.chat.invalid.other.invalid/a"} {
		if reply := post(t, r.client(nil), address, "", ""); !strings.HasPrefix(reply, "403") || !strings.Contains(reply, "network.stubs") {
			t.Errorf("%s got %q", address, reply)
		}
	}
	got := r.recording(t)
	if len(got.Problems) != 2 || got.Problems[0].Subject != "POST eu.crm.invalid" || strings.Contains(fmt.Sprint(got), "secret") {
		t.Errorf("recorded %+v", got)
	}
}

func TestARequestOverTheLimitIsAnError(t *testing.T) {
	r := newRig(t)
	request := httptest.NewRequest(http.MethodPost, "http://hooks.chat.invalid/", strings.NewReader(strings.Repeat("x", 10<<20+1)))
	r.ServeHTTP(httptest.NewRecorder(), request)
	if got := r.recording(t).Problems; len(got) != 1 || got[0].Code != recorder.AgentError || !strings.Contains(got[0].Message, "10 MiB") {
		t.Errorf("problems: %+v", got)
	}
}

func TestAllowedAddressesAreRealAndNotRecorded(t *testing.T) {
	hello := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "real") })
	plain, secure, other := httptest.NewServer(hello), httptest.NewTLSServer(hello), httptest.NewServer(hello)
	defer plain.Close()
	defer secure.Close()
	defer other.Close()
	r := newRig(t, plain.Listener.Addr().String(), secure.Listener.Addr().String())
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())

	for _, server := range []*httptest.Server{plain, secure} {
		if reply := post(t, r.client(roots), server.URL, "", ""); reply != "200 real" {
			t.Errorf("%s got %q", server.URL, reply)
		}
	}
	if events := r.recording(t).Events; len(events) > 0 {
		t.Errorf("recorded %+v", events)
	}
	if reply := post(t, r.client(nil), other.URL, "", ""); !strings.HasPrefix(reply, "403") {
		t.Errorf("another port of an allowed host got %q", reply)
	}
}

func TestAConnectionThatGivesNoRequestIsReported(t *testing.T) {
	r := newRig(t)
	if reply, err := r.client(x509.NewCertPool()).Get("https://pinned.invalid/"); err == nil {
		reply.Body.Close()
		t.Fatal("a client with other roots took the certificate")
	}
	if got := <-r.unreadable; got != "pinned.invalid: "+string(Untrusted) {
		t.Errorf("got %q", got)
	}
	conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", r.Port()))
	check(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "*1\r\n$4\r\nPING\r\n")
	if got := <-r.unreadable; got != ": "+string(NotHTTP) {
		t.Errorf("got %q", got)
	}
}

func TestAMatchThatCannotBeReadIsRefused(t *testing.T) {
	if _, err := stub.New([]stub.Stub{{Match: "GET a.invalid/x?y=1"}}); err == nil || !strings.Contains(err.Error(), "network.stubs[0].match") {
		t.Errorf("got %v", err)
	}
}

// The scripts use clients that ignore the proxy variables.
func TestPreloadsRedirectAnyClient(t *testing.T) {
	for program, script := range map[string]string{"node": "testdata/calls.mjs", "python3": "testdata/calls.py"} {
		t.Run(program, func(t *testing.T) {
			r := newRig(t)
			own := t.TempDir()
			check(t, os.WriteFile(filepath.Join(own, "sitecustomize.py"), []byte("MINE = 'ok'"), 0o600))
			env := r.redirect.Env(r.URL())
			env["PYTHONPATH"] += ":" + own
			cmd := exec.Command(needs.Program(t, program), script)
			for name, value := range env {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
			if out, err := cmd.CombinedOutput(); err != nil || string(out) != "ok ok ok\n" {
				t.Errorf("%v: %s", err, out)
			}
			if got := r.recording(t); len(got.Actions) < 2 || len(got.Problems) > 0 {
				t.Errorf("recorded %+v", got)
			}
		})
	}
}
