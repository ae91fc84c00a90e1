package grants

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// maxCached bounds the cache for agents that write their values into their SQL.
const maxCached = 5000

// The first words of the statements that have a query tree, and of those that need no grant.
// EXECUTE and FETCH need what their PREPARE and DECLARE did.
var (
	queries  = strings.Fields("SELECT INSERT UPDATE DELETE MERGE WITH VALUES TABLE (")
	needless = strings.Fields("BEGIN START COMMIT END ROLLBACK ABORT SAVEPOINT RELEASE SET RESET SHOW DISCARD DEALLOCATE " +
		"EXECUTE FETCH MOVE CLOSE LISTEN UNLISTEN NOTIFY")
)

// An Analyst serves all the workers of a run.
type Analyst struct {
	catalog *catalog
	role    string
	// searchPath is the role's own, if it has one.
	searchPath string

	mu    sync.Mutex
	cache map[[sha256.Size]byte]*needs
}

// New reads the catalog of a template in which the role has all its grants.
func New(ctx context.Context, conn *pgx.Conn, role string, settings map[string]string) (*Analyst, error) {
	c, err := loadCatalog(ctx, conn, role)
	a := &Analyst{catalog: c, role: role, cache: map[[sha256.Size]byte]*needs{}}
	for name, value := range settings {
		if strings.EqualFold(name, "search_path") {
			a.searchPath = value
		}
	}
	return a, err
}

// Grants lists all that the role was granted.
func (a *Analyst) Grants() []recorder.Grant { return a.catalog.grants }

// Uses says which grants a trial's statements used. If one of them is new, it logs in to the trial's database as the superuser.
func (a *Analyst) Uses(ctx context.Context, login *pgx.ConnConfig, statements tap.Statements) ([]recorder.Use, error) {
	server := parser{login: login, role: a.role, searchPath: a.searchPath}
	defer server.close(ctx)
	all := a.catalog.newNeeds()
	for _, sql := range slices.Sorted(maps.Keys(statements.Types)) {
		one, err := a.needsOf(ctx, &server, sql, statements.Types[sql])
		if err != nil {
			return nil, fmt.Errorf("find the grants that the agent used: %w", err)
		}
		all.add(one)
		if statements.OwnSearchPath && !slices.Contains(needless, verbOf(sql)) {
			all.addText("a statement under the agent's own search_path", sql)
		}
	}
	if statements.Cut {
		all.suspectAll("one of too many different statements", "")
	}
	return all.uses(), nil
}

func (a *Analyst) needsOf(ctx context.Context, server *parser, sql string, types []uint32) (*needs, error) {
	key := sha256.Sum256(fmt.Append(nil, types, sql))
	a.mu.Lock()
	n := a.cache[key]
	a.mu.Unlock()
	if n != nil {
		return n, nil
	}
	n, err := a.analyse(ctx, server, sql, types)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil && len(a.cache) < maxCached {
		a.cache[key] = n
	}
	return n, err
}

func (a *Analyst) analyse(ctx context.Context, server *parser, sql string, types []uint32) (*needs, error) {
	n := a.catalog.newNeeds()
	switch verb := verbOf(sql); {
	case slices.Contains(needless, verb):
	case slices.Contains(queries, verb):
		text, err := server.rewrite(ctx, sqltext.RewriteClock(sql), types)
		if err != nil {
			return nil, err
		}
		if strings.Contains(text, "{QUERY") {
			n.addTree(sql, readTree(text))
		} else { // as on a temporary table, which has gone
			n.addText("a statement that could not be analysed afterwards", sql)
		}
	default:
		n.addText("a statement of the sort "+verb, sql)
	}
	return n, nil
}

func verbOf(sql string) string { return strings.Join(sqltext.Words(sql, 1), "") }
