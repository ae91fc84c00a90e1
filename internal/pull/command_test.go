package pull

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

// behindProxy serves the stand-in under a real host name, and gives the variables that lead there.
func behindProxy(t *testing.T, s *standIn, host string) (env []string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, must(public, err), private))
	trusted := filepath.Join(t.TempDir(), "trusted.pem")
	write(t, trusted, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))

	server := httptest.NewUnstartedServer(s)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, "the proxy's request", r.Method+" "+r.Host, "CONNECT "+host+":443")
		near, _, err := http.NewResponseController(w).Hijack()
		defer must(near, err).Close()
		far := must((&net.Dialer{}).DialContext(t.Context(), "tcp", server.Listener.Addr().String()))
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			_ = far.Close()
		}()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(proxy.Close)
	for name, value := range credentials {
		env = append(env, name+"="+value)
	}
	return append(env, "HTTPS_PROXY="+proxy.URL, "INTERCOM_REGION=eu", "SSL_CERT_FILE="+trusted)
}

func TestTheCommandGoesOnAfterASignalUnderTheRealHostNames(t *testing.T) {
	needs.Time(t)
	if !netns.Enter(t) {
		return
	}
	binary := projecttest.Binary(t)
	for _, c := range []struct {
		product, host, stopAt string
		signal                os.Signal
	}{
		{"stripe", "api.stripe.com", "starting_after=ch_2", os.Kill},
		{"zendesk", "acme.zendesk.com", "users/cursor", os.Interrupt},
		{"intercom", "api.eu.intercom.io", "conversations/3", os.Kill},
	} {
		t.Run(c.product, func(t *testing.T) {
			t.Parallel()
			s, dir, want := newStandIn(t, c.product), t.TempDir(), t.TempDir()
			if c.product == "zendesk" { // each further page of an export would take seven seconds
				s.lists["tickets"], s.lists["ticket_events"] = s.lists["tickets"][:1], s.lists["ticket_events"][:2]
			}
			s.pull(want, daysAgo(500))
			env := behindProxy(t, s, c.host)
			var output bytes.Buffer
			command := func(env []string) *exec.Cmd {
				cmd := exec.CommandContext(t.Context(), binary, "pull", c.product, "--out", dir, "--since", day(daysAgo(500).Unix()), "--verbose")
				cmd.Env, cmd.Stdout, cmd.Stderr = env, &output, &output
				return cmd
			}
			equal(t, "exit with an unknown certificate", fmt.Sprint(command(env[:len(env)-1]).Run()), "exit status 2")
			mentions(t, &output, "SSL_CERT_FILE")

			stopped := command(env)
			s.with(func() {
				s.before = func(_ int, _ http.ResponseWriter, r *http.Request) bool {
					return strings.Contains(r.URL.String(), c.stopAt) && stopped.Process.Signal(c.signal) == nil
				}
				must(0, stopped.Start())
			})
			if stopped.Wait() == nil {
				t.Fatalf("the pull was not stopped:\n%s", &output)
			}
			s.intercept(nil)
			if err := command(env).Run(); err != nil {
				t.Fatalf("%v:\n%s", err, &output)
			}
			mentions(t, &output, "Going on", "not masked", "status=200")
			if strings.Contains(fmt.Sprint(&output, contents(dir, true)), token) {
				t.Errorf("the credential shows:\n%s", &output)
			}
			got, whole := contents(dir, true), contents(want, true)
			got[manifestFile] = whole[manifestFile] // which has the time of day
			equal(t, "folder", got, whole)
		})
	}
}
