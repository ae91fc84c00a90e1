package workerdb

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/backups"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
	"github.com/replaydiff/replaydiff/replay/internal/role"
	"github.com/replaydiff/replaydiff/replay/internal/role/reach"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A changeSource knows of changes from outside the copy.
type changeSource interface {
	// Load walks some tables back in the store, from where the sources before it have left them.
	// The moments are those that cases need; with none, every moment is needed.
	Load(ctx context.Context, from *snapshot.Unmasked, to *past.Store, tables []*catalog.Table, moments []time.Time) error
	Identity() string
}

// openSources lists the config's sources, best first.
func openSources(ctx context.Context, cfg *config.Config) (sources []changeSource, err error) {
	var recording *recorded.Source
	if cfg.Rewind.Recorded != "" {
		if recording, err = recorded.OpenSource(ctx, cfg); err != nil {
			return nil, err
		}
		sources = append(sources, recording)
	}
	if len(cfg.Rewind.Backups) > 0 {
		set, err := backups.Open(cfg)
		if err != nil {
			return nil, err
		}
		if sources = append(sources, set); recording != nil {
			recording.Gap = set.LoadAfter
		}
	}
	return sources, nil
}

// outside adds the sources' changes to a copy.
type outside struct {
	config    *config.Config
	sources   []changeSource
	selection *history.Selection
}

// AddPast checks the config's backups and recording, and has the data's copies get their changes.
// With a selection, only what those cases need is read; with an empty one, what any case may need.
func AddPast(ctx context.Context, cfg *config.Config, data *snapshot.Data, selection *history.Selection) error {
	sources, err := openSources(ctx, cfg)
	if len(sources) > 0 {
		data.AddPast(&outside{cfg, sources, selection})
	}
	return err
}

func (o *outside) Identity() (all string) {
	for _, source := range o.sources {
		all += source.Identity()
	}
	return all
}

func (o *outside) Add(ctx context.Context, to *snapshot.Unmasked) (warnings []string, err error) {
	conn, err := to.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	all, err := catalog.Load(ctx, conn)
	if err != nil {
		return nil, err
	}
	var ofExtensions []uint32 // a dump has few of their rows, or none
	const members = "select array(select objid from pg_depend where classid = 'pg_class'::regclass and deptype = 'e')"
	if err := conn.QueryRow(ctx, members).Scan(&ofExtensions); err != nil {
		return nil, err
	}
	tables := slices.DeleteFunc(slices.Clone(all.Tables), func(t *catalog.Table) bool {
		return !t.HoldsRows() || t.Root != t.OID || role.IsImport(o.config, t) || slices.Contains(to.Excluded, t.Name()) ||
			slices.Contains(ofExtensions, t.OID)
	})
	var moments []time.Time
	if o.selection != nil {
		var needless []*catalog.Table
		if moments, needless, err = o.foresee(ctx, conn, all, to.At); err != nil {
			return nil, err
		}
		tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool { return slices.Contains(needless, t) })
	}
	// As a replica, so that the source's event triggers stay out of it.
	if _, err := conn.Exec(ctx, "set session_replication_role = replica; set jit = off; set role "+snapshot.Owner); err != nil {
		return nil, err
	}
	store, err := past.Create(ctx, conn, to.At, rewind.Stamps(o.config, all))
	if err != nil {
		return nil, err
	}
	for _, source := range o.sources {
		if err := source.Load(ctx, to, store, tables, moments); err != nil {
			return nil, err
		}
	}
	return store.Warnings, store.Finish(ctx)
}

// foresee finds the cases' moments and the tables that they cannot reach or that are audited. It comes before the masks
// and the setup files. What it cannot tell without those is left open: if the config is at fault, a later step says so.
func (o *outside) foresee(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog, now time.Time) ([]time.Time, []*catalog.Table, error) {
	moments, err := tentatively(ctx, conn, func() ([]time.Time, error) { return o.moments(ctx, conn, tables, now) })
	if err != nil {
		return nil, nil, err
	}
	unreachable, err := tentatively(ctx, conn, func() ([]*catalog.Table, error) { return o.unreachable(ctx, conn, tables) })
	if err != nil {
		return nil, nil, err
	}
	audited, err := tentatively(ctx, conn, func() ([]*catalog.Table, error) {
		if _, err := conn.Exec(ctx, query.AsOwner); err != nil {
			return nil, err
		}
		return rewind.Audited(ctx, conn, o.config, tables)
	})
	return moments, append(unreachable, audited...), err
}

// tentatively works in a transaction that leaves no trace, and takes a failure for no answer.
func tentatively[T any](ctx context.Context, conn *pgx.Conn, work func() ([]T, error)) ([]T, error) {
	tx, err := conn.Begin(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := work()
	if err != nil {
		answer = nil
	}
	return answer, errors.Join(tx.Rollback(ctx), ctx.Err())
}

func (o *outside) moments(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog, now time.Time) (moments []time.Time, err error) {
	if err := setClock(ctx, conn, now); err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, query.AsOwner); err != nil {
		return nil, err
	}
	casesOnly := *o.config
	casesOnly.Human = nil
	h, err := history.Read(ctx, conn, &casesOnly, tables, *o.selection)
	if err != nil {
		return nil, err
	}
	for _, c := range h.Cases {
		if moments = append(moments, c.At); !c.End.IsZero() {
			moments = append(moments, c.End)
		}
	}
	return moments, nil
}

var triggerCall = regexp.MustCompile(`(?i)\bexecute\s+(function|procedure|on)\b`)

// unreachable takes each table that a setup file names to be reached.
func (o *outside) unreachable(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog) (unreachable []*catalog.Table, err error) {
	cfg := *o.config
	for _, grants := range []*[]config.Grant{&cfg.Role.Select, &cfg.Role.Insert, &cfg.Role.Update, &cfg.Role.Delete} {
		*grants = slices.DeleteFunc(slices.Clone(*grants), func(g config.Grant) bool {
			_, err := tables.Find(g.Table)
			return err != nil && len(tables.Match(g.Table)) == 0
		})
	}
	if _, err := role.Create(ctx, conn, &cfg, tables); err != nil {
		return nil, err
	}
	uses := reach.Uses{Role: role.Name, Statements: []string{cfg.Safeguards.KillSwitch.SQL}}
	for _, q := range cfg.Rewind.SQL {
		uses.Statements = append(uses.Statements, q.SQL)
	}
	for _, human := range cfg.Human { // the leak check runs them
		uses.Queries = append(uses.Queries, human.Query.SQL)
		uses.Statements = append(uses.Statements, human.Tables...)
	}
	for _, path := range cfg.Setup {
		sql, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		uses.Statements = append(uses.Statements, triggerCall.ReplaceAllString(string(sql), ""))
	}
	names, err := reach.Unreachable(ctx, conn, uses)
	for _, name := range names {
		if table, err := tables.Find(name); err == nil {
			unreachable = append(unreachable, table)
		}
	}
	return unreachable, err
}
