// Package mask replaces personal data in a copy, wherever it appears.
//
// A first pass over every table learns the values to hide: those in masked
// columns, and the former ones in audit rows. A second pass replaces them.
// A replacement depends only on the value and the secret.
package mask

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// A masker holds what one masking has learned.
type masker struct {
	tx    pgx.Tx
	rules rules
	known *known
	// codes are the values that the schema spells out, and so are no spelling of a name.
	codes map[string]bool

	warnings []string
	// spread holds the unmasked columns in which one word was taken for a masked value.
	spread map[string]bool
	// rewritten holds the tables in which rows were replaced.
	rewritten []uint32
}

// Apply masks the database within a superuser's transaction. The rows are read
// and written as owner, since the source's own functions run on them. The learner may be nil.
func Apply(ctx context.Context, tx pgx.Tx, cfg *config.Config, secret, owner string, learner *Learner) (key *Key, warnings []string, err error) {
	tables, err := catalog.Load(ctx, tx.Conn())
	if err != nil {
		return nil, nil, err
	}
	m := &masker{tx: tx, known: newKnown(newFaker(secret)), codes: map[string]bool{}, spread: map[string]bool{}}
	if learner != nil {
		m.known = learner.known
	}
	holders, err := collect(ctx, tx, pgx.RowTo[*table], query("tables"))
	if err != nil {
		return nil, nil, fmt.Errorf("mask: read the copy's tables: %w", err)
	}
	if m.rules, err = readRules(cfg, tables, holders); err != nil {
		return nil, nil, err
	}
	checks, err := collect(ctx, tx, pgx.RowToStructByPos[check], query("checks"))
	if err != nil {
		return nil, nil, fmt.Errorf("mask: read the copy's checks: %w", err)
	}
	key = &Key{rules: cfg.Mask, secret: secret, known: m.known, codes: m.codes}
	err = withoutChecksOrTriggers(ctx, tx, owner, checks, func() (err error) {
		if key.erased, err = m.learnErased(ctx); err != nil {
			return err
		}
		if err := m.learn(ctx, holders, cfg.Rewind.Changes); err != nil {
			return err
		}
		key.excerpt.Literals = m.maskLiterals(cfg)
		return m.keepingChecks(ctx, checks, func() error {
			for _, t := range holders {
				if err := m.rewrite(ctx, t); err != nil {
					return err
				}
			}
			if err := m.rewritePast(ctx, holders); err != nil {
				return err
			}
			if err := m.rewriteSaved(ctx); err != nil {
				return err
			}
			return refresh(ctx, tx, tables)
		})
	})
	if len(m.spread) > 0 {
		m.warn("one-word values, such as first names, were also replaced in %s; check that none was an ordinary word there",
			strings.Join(slices.Sorted(maps.Keys(m.spread)), ", "))
	}
	key.rewritten = m.rewritten
	return key, m.warnings, err
}

func (m *masker) warn(format string, args ...any) {
	if warning := "mask: " + fmt.Sprintf(format, args...); !slices.Contains(m.warnings, warning) {
		m.warnings = append(m.warnings, warning)
	}
}

// withoutChecksOrTriggers works with the checks off. So is every trigger, or an audit trigger would record the unmasked rows.
func withoutChecksOrTriggers(ctx context.Context, tx pgx.Tx, owner string, checks []check, work func() error) error {
	switches, err := collect(ctx, tx, pgx.RowToStructByPos[struct{ Off, On string }], query("triggers"))
	if err != nil {
		return err
	}
	before, after := "set local session_replication_role = replica;", ""
	for _, c := range checks {
		before, after = before+c.Off, c.On+after
	}
	for _, s := range switches {
		before, after = before+s.Off, after+s.On
	}
	if _, err := tx.Exec(ctx, before+"set local role "+catalog.Quote(owner)+";"+query("patch")); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "reset role;"+after)
	return err
}

func (m *masker) learn(ctx context.Context, tables []*table, changes []config.Query) error {
	codes, err := collect(ctx, m.tx, pgx.RowTo[string], query("codes"))
	if err != nil {
		return err
	}
	for _, code := range codes {
		m.codes[code] = true
	}
	for _, t := range tables {
		err := t.scan(ctx, m.tx, func(rows []row) error {
			for _, r := range rows {
				m.learnRow(t, r)
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("mask: read %s: %w", t.Name, err)
		}
	}
	for _, q := range changes {
		if err := m.learnChanges(ctx, q); err != nil {
			return err
		}
	}
	if err := m.learnSaved(ctx); err != nil {
		return err
	}
	return m.learnPast(ctx, tables)
}

// learnChanges learns what a rewind would bring back, however the audit table is laid out.
func (m *masker) learnChanges(ctx context.Context, q config.Query) error {
	savepoint, err := m.tx.Begin(ctx)
	if err != nil {
		return err
	}
	var name, old string
	sql := `select "table"::text, to_jsonb(old)::text from (` + sqltext.TrimStatement(q.SQL) + "\n" + `) q where old is not null`
	rows, _ := savepoint.Query(ctx, sql) // the rows carry the error
	_, err = pgx.ForEachRow(rows, []any{&name, &old}, func() error {
		if m.rules.mentionedIn(old) {
			m.walker(hints{name}, m.learnValue).document(old, none)
		}
		return nil
	})
	if err != nil { // the rewind says what is wrong with the query, if anything is
		m.warn("%s cannot run before the setup files, so former values were looked for by column name only", q.Place.Path)
	}
	return savepoint.Rollback(ctx)
}

// refresh rebuilds the materialized views that hold rows, each after those that it reads.
func refresh(ctx context.Context, tx pgx.Tx, tables *catalog.Catalog) error {
	filled, err := collect(ctx, tx, pgx.RowTo[uint32], "select oid from pg_class where relkind = 'm' and relispopulated")
	if err != nil {
		return err
	}
	for _, view := range tables.Beneath(tables.Tables...) {
		if slices.Contains(filled, view.OID) {
			if _, err := tx.Exec(ctx, "refresh materialized view "+view.SQL()); err != nil {
				return usererr.New("refresh %s: %w", view.Name(), err).At("mask").Fix("Mask its columns in another way")
			}
		}
	}
	return nil
}

func collect[T any](ctx context.Context, tx pgx.Tx, row pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, _ := tx.Query(ctx, sql, args...) // the rows carry the error
	return pgx.CollectRows(rows, row)
}

//go:embed sql
var queries embed.FS

func query(name string) string {
	text, err := queries.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}
