package main

import (
	"bufio"
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// walkOn gives production a server of its own, since the guides name a role.
func walkOn(t *testing.T, schema string) *walk {
	needs.Time(t)
	needs.Program(t, "psql")
	w := &walk{T: t, dir: t.TempDir()}
	w.db = pgtest.NewOn(t, pgtest.OwnServer(t, pgtest.Logical...), w.read("testdata/guides/"+schema))
	return w
}

func TestGuidesToSQLAndCI(t *testing.T) {
	t.Parallel()
	needs.Program(t, "curl")
	w := walkOn(t, "shop.sql")
	before := pgtest.Checksum(t, w.db.Conn)

	w.follow("sql.md")
	// Case 1 needs the order as it was before the refund, and case 4 needs it as it was after.
	w.wantRun("first-run", "1 match", "2 differs wrong_amount", "3 match", "4 match")
	if !strings.Contains(w.output, "EUR 23.50") || !strings.Contains(w.output, "EUR 47.00") {
		t.Errorf("the amounts are not the guide's:\n%s", w.output)
	}
	for _, file := range []string{"replaydiff.yaml", "first-run/report.html", "first-run/run.json", "first-run/results.jsonl"} {
		if text := w.read(filepath.Join(w.dir, file)); strings.Contains(text, "choose-a-password") || strings.Contains(text, "buyer1@") {
			t.Errorf("%s holds the password or a customer's address", file)
		}
	}

	w.follow("ci.md")
	w.wantRun("changed", "1 match", "2 differs wrong_amount", "3 match", "4 differs extra")
	if pgtest.Checksum(t, w.db.Conn) != before {
		t.Error("the source has changed")
	}
}

func TestGuideWithNoAuditTable(t *testing.T) {
	t.Parallel()
	needs.Program(t, "pg_dump")
	w := walkOn(t, "accounts.sql")
	pgtest.Exec(t, w.db.Conn, blocks(w.read("../../docs/guides/sql.md"), "sql")[0])
	w.exports = fmt.Sprintf("export ADMIN_URL='%s'\n", w.db.URL())
	w.shell(`mkdir backups; pg_dump --format custom --file backups/2024-04-30T0200Z.dump "$ADMIN_URL"`)
	pgtest.Exec(t, w.db.Conn, w.read("testdata/guides/accounts_later.sql"))
	w.around = map[string]func(string){"record --out": func(script string) {
		w.whileRecording(script,
			"insert into tickets values (4, 4, 'Locked out again', now(), now(), null)",
			"update accounts set locked = false, updated_at = now() where id = 4",
			"update tickets set closed_at = now() where id = 4")
	}}

	w.follow("no-audit-table.md")
	fromBackups := []string{"1 match", "2 differs extra", "3 match doubtful"}
	w.wantRun("first-run", fromBackups...)
	w.wantRun("second-run", append(fromBackups, "4 match")...)
}

// whileRecording runs the statements in production, and then presses Ctrl-C.
func (w *walk) whileRecording(script string, statements ...string) {
	cmd := w.command("exec " + script)
	pipe, err := cmd.StderrPipe()
	w.must(err)
	w.must(cmd.Start())
	lines := bufio.NewScanner(pipe)
	for lines.Scan() && !strings.HasPrefix(lines.Text(), "Recording") {
		w.Log(lines.Text())
	}
	for _, statement := range statements {
		pgtest.Exec(w, w.db.Conn, statement)
	}
	w.must(cmd.Process.Signal(os.Interrupt))
	for lines.Scan() {
		w.Log(lines.Text())
	}
	w.must(cmd.Wait())
}

func TestGuideToTheBackend(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	w := &walk{T: t, dir: t.TempDir()}
	modules := needs.NodeModules(t, "express", "pg", "pg-boss", "postmark", "stripe")
	w.must(os.CopyFS(w.dir, os.DirFS("../../fixtures/examples/backend")))
	w.must(os.RemoveAll(filepath.Join(w.dir, "node_modules"))) // npm may have left one in the example
	w.must(os.Symlink(modules, filepath.Join(w.dir, "node_modules")))
	w.around = map[string]func(string){"replaydiff report": func(script string) {
		if n := strings.Count(w.read(filepath.Join(w.dir, "first-run/results.jsonl")), `"verdict":"differs"`); n != 3 {
			t.Errorf("%d cases differ at first, and the guide says 3", n)
		}
		w.run(w.command(script))
	}}

	w.follow("backend.md")
	w.wantRun("first-run", "10 match", "11 match", "12 match", "9 match")
}

func TestGuideToTheHelpDesk(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	needs.Program(t, "node")
	pgtest.Server(t) // skips without PostgreSQL
	w := &walk{T: t, dir: t.TempDir()}
	w.around = map[string]func(string){"replaydiff pull": func(script string) {
		cmd := w.command(script)
		cmd.Env = append(cmd.Env, w.standIn("testdata/guides/apis.json", "acme.zendesk.com", "api.stripe.com")...)
		w.run(cmd)
	}}

	w.follow("helpdesk.md")
	w.wantRun("first-run", "1-1 match", "2-1 match", "3-1 differs extra")
}

// standIn answers for the hosts from a file of replies by path, or with an empty list. It returns the variables that lead to it.
func (w *walk) standIn(file string, hosts ...string) []string {
	var replies map[string]json.RawMessage
	w.must(json.Unmarshal([]byte(w.read(file)), &replies))
	public, private, err := ed25519.GenerateKey(rand.Reader)
	w.must(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: hosts, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	w.must(err)
	trusted := filepath.Join(w.TempDir(), "trusted.pem")
	w.must(os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))

	api := httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(out, cmp.Or(string(replies[r.URL.Path]), `{"object": "list", "has_more": false, "data": []}`))
	}))
	api.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	api.StartTLS()
	w.Cleanup(api.Close)
	proxy := httptest.NewServer(tunnelTo(api.Listener.Addr().String()))
	w.Cleanup(proxy.Close)
	return []string{"HTTPS_PROXY=" + proxy.URL, "https_proxy=", "NO_PROXY=", "no_proxy=", "SSL_CERT_FILE=" + trusted}
}

func tunnelTo(address string) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		far, err := (&net.Dialer{}).DialContext(r.Context(), "tcp", address)
		if err != nil {
			http.Error(out, err.Error(), http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(out).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}
}
