package starter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/pgtest"
	"github.com/replaydiff/replaydiff/internal/projecttest"
)

func TestSupabaseDraftRuns(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, read(t, "testdata/supabase.sql"))
	text, cfg := draft(t, db)
	if want := []string{"orders", "profiles", "refunds"}; !slices.Equal(granted(cfg), want) {
		t.Errorf("got the grants %q, want %q", granted(cfg), want)
	}
	if strings.Contains(text, "from realtime") || !strings.Contains(text, "# member_of: [authenticated]") {
		t.Errorf("the draft reads Supabase's tables, or does not offer the policies' role:\n%s", text)
	}
	masks := map[string]string{
		"auth.users.email": "email", "auth.users.email_change": "email", "auth.users.phone": "phone", "auth.users.encrypted_password": "redact",
		"auth.users.confirmation_token": "redact", "auth.users.recovery_token": "redact", "auth.refresh_tokens.token": "redact",
		"vault.secrets.secret": "redact", "realtime.messages.subject": "text", "profiles.full_name": "name", "tickets.body": "text",
	}
	if diff := cmp.Diff(masks, cfg.Mask); diff != "" {
		t.Errorf("masks (-want +got):\n%s", diff)
	}
	agent := projecttest.SQL("select charge from orders", "select count(*) from profiles", "select email from auth.users")
	if log := replayDraft(t, db, text, agent).Case(t, "1").Log; log != "ch_1\n1\nERROR 42501\n" {
		t.Errorf("the role should see the application's rows and not Supabase's, and got %q", log)
	}
}

func TestRowSecurityIsBypassedOnlyWhereItIsMet(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, `create table orders (id int primary key);
		create table tickets (id int primary key, order_id int, created_at timestamptz); alter table tickets enable row level security`)
	if text, _ := draft(t, db); strings.Contains(text, "bypass_rls") {
		t.Errorf("no granted table has row security:\n%s", text)
	}
	pgtest.Exec(t, db.Conn, "alter table orders enable row level security")
	if text, _ := draft(t, db); !strings.Contains(text, "FILL IN: Row security guards orders.") || !strings.Contains(text, "\n  bypass_rls: true") {
		t.Errorf("a granted table has row security:\n%s", text)
	}
}
