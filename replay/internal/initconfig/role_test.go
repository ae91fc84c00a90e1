package initconfig_test

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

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
