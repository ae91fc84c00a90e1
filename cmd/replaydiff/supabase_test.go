package main

import (
	"compress/gzip"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// signedInAgent reads as Supabase's API does for a signed-in user. It refunds every order
// that it sees, so it matches the person only if the policy shows it the customer's own.
const signedInAgent = `set -e
charges=$(psql -qAtX -v ON_ERROR_STOP=1 -v case="$(cat)" <<'SQL'
begin;
set local role authenticated;
select set_config('request.jwt.claims', jsonb_build_object('sub', :'case'::jsonb #>> '{input,user_id}')::text, true) \gset
select stripe_charge_id from orders;
commit;
SQL
)
for charge in $charges; do curl -sSf -u "$STRIPE_API_KEY:" "$STRIPE_API_BASE/v1/refunds" -d charge="$charge"; done
`

var markedLine = regexp.MustCompile(`(?m)^ *# FILL IN:.*\n`)

func TestFromInitToAReportOnSupabase(t *testing.T) {
	t.Parallel()
	needs.Program(t, "psql")
	needs.Program(t, "curl")
	source, dir := startSupabase(t), t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wantExit(t, dir, 0, "init", "--source", source)
	draft := fileText(t, filepath.Join(dir, "replaydiff.yaml"))
	checkSupabaseDraft(t, draft)
	fillIn := func(edits ...string) {
		edits = append(edits, "${PRODUCTION_URL}", source, "[./your-agent]", "[sh, agent.sh]")
		write("replaydiff.yaml", strings.NewReplacer(edits...).Replace(markedLine.ReplaceAllString(draft, ""))+"postgres: {provider: local}\n")
	}

	// No policy applies to a role that is not a member of authenticated.
	fillIn("bypass_rls: true", "")
	if out := wantExit(t, dir, 1, "check"); !strings.Contains(out, "Row security hides all of orders, profiles, refunds.") {
		t.Errorf("check does not name the hidden tables:\n%s", out)
	}

	write("agent.sh", signedInAgent)
	fillIn("bypass_rls: true", "", "# member_of:", "member_of:", "[orders, profiles, refunds]", "[orders]")
	wantExit(t, dir, 0, "check")
	wantExit(t, dir, 0, "run", "--out", "signed-in")
	wantMatches(t, filepath.Join(dir, "signed-in"), 2)
	if fileText(t, filepath.Join(dir, "signed-in", "report.html")) == "" {
		t.Error("the report is empty")
	}
	if manifest := fileText(t, filepath.Join(dir, "signed-in", "run.json")); !strings.Contains(manifest, "supabase_vault") {
		t.Errorf("no warning says that the vault was left out:\n%s", manifest)
	}
	wantExit(t, dir, 0, "snapshot", "--out", "frozen")
	if rows := gunzipped(t, filepath.Join(dir, "frozen", "data.sql.gz")); !strings.Contains(rows, "ch_3Q") || strings.Contains(rows, "swordfish") {
		t.Error("the copy should hold the orders, and none of the vault's secrets")
	}

	// As drafted, the role bypasses row security, and still cannot read Supabase's own tables.
	write("agent.sh", `psql -AtXc "select 'profiles: ' || count(*) from profiles"; psql -AtXc "select email from auth.users"; exit 0`)
	fillIn()
	_, _ = replaydiffIn(t, dir, "run", "--last", "1", "--out", "service") // it has findings
	results := fileText(t, filepath.Join(dir, "service", "results.jsonl"))
	if !strings.Contains(results, "profiles: 2") || !strings.Contains(results, "permission denied") {
		t.Errorf("the role should see every profile, and no user:\n%s", results)
	}
}

func checkSupabaseDraft(t *testing.T, draft string) {
	t.Helper()
	var got struct {
		Role struct{ Select []string }
		Mask map[string]string
	}
	if err := yaml.Unmarshal([]byte(draft), &got); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Role.Select, []string{"orders", "profiles", "refunds"}) || strings.Contains(draft, "from realtime") {
		t.Errorf("the draft should read the application's tables, and none of Supabase's:\n%s", draft)
	}
	masks := map[string]string{
		"auth.users.email": "email", "auth.users.email_change": "email", "auth.users.phone": "phone", "auth.users.encrypted_password": "redact",
		"auth.users.confirmation_token": "redact", "auth.users.recovery_token": "redact", "auth.refresh_tokens.token": "redact",
		"realtime.messages.subject": "text", "profiles.full_name": "name", "support_tickets.body": "text",
	}
	if diff := cmp.Diff(masks, got.Mask); diff != "" {
		t.Errorf("masks (-want +got):\n%s", diff)
	}
}

// startSupabase returns the address of a login that, as on Supabase, is no superuser. The server is its own because the roles are.
func startSupabase(t *testing.T) string {
	t.Helper()
	needs.Time(t)
	server := pgtest.OwnServer(t)
	pgtest.Exec(t, pgtest.Connect(t, server, "postgres"), fileText(t, "testdata/supabase.sql"))
	address, err := url.Parse(server.URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	address.User = url.UserPassword("project_owner", "a-made-up-password")
	return address.String()
}

func wantExit(t *testing.T, dir string, want int, args ...string) string {
	t.Helper()
	out, err := replaydiffIn(t, dir, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil && want == 0 || ok && exit.ExitCode() == want {
		return out
	}
	t.Fatalf("%s: got %v, want exit status %d\n%s", args[0], err, want, out)
	return ""
}

func wantMatches(t *testing.T, run string, want int) {
	t.Helper()
	results := fileText(t, filepath.Join(run, "results.jsonl"))
	if got := strings.Count(results, `"verdict":"match"`); got != want {
		t.Errorf("%d cases match, want %d:\n%s", got, want, results)
	}
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func gunzipped(t *testing.T, path string) string {
	t.Helper()
	in, err := gzip.NewReader(strings.NewReader(fileText(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(in)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
