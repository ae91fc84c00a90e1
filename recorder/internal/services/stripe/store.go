// Package stripe is a Stripe account as it stood at a case's moment.
//
// A [Store] keeps the whole history in Postgres. An [Account] serves it to one
// trial of one case, and keeps what the agent writes in memory. A request passes
// through these layers:
//
//	request.go, routes.go, params.go   HTTP, the key, the route and its parameters
//	spec/, shape.go                    what Stripe describes, and a reply in the shape of a version
//	idempotency.go                     replays and clashes
//	charges.go, refunds.go, …          each resource's rules, on a view that is committed or dropped
//	forward.go, twins.go               in test mode, the same write on twins in a real test account
//	record.go                          the actions and the event
package stripe

import (
	"context"
	"crypto/md5"
	_ "embed"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replaydiff/replaydiff/recorder"
)

var (
	//go:embed sql/schema.sql
	schemaSQL string
	//go:embed sql/page.sql
	pageSQL string
	//go:embed sql/intents.sql
	intentsSQL string
	//go:embed sql/term.sql
	termSQL string
)

// linkedKinds always have a table, since SQL names them. Any other kind gets one with its first object.
var linkedKinds = []kind{charges, refunds, disputes, customers, subscriptions, intents, invoices, invoicePayments}

func (k kind) table() string { return pgx.Identifier{string(k)}.Sanitize() }

// A Store holds an account's history. It is safe for concurrent use.
type Store struct {
	pool     *pgxpool.Pool
	upstream *Upstream // nil unless in test mode
	loaded   sync.Map  // the kinds that a query was given for, or that the history has
	// firstEvent is how far back the history's events reach. It is zero if there are none.
	firstEvent time.Time
	saved      bool // stripe.history was loaded
	recent     recent
}

// NewStore makes its tables in the empty database that config names.
func NewStore(ctx context.Context, config *pgx.ConnConfig) (*Store, error) {
	poolConfig, err := pgxpool.ParseConfig(config.ConnString())
	if err != nil {
		return nil, fmt.Errorf("open the Stripe history: %w", err)
	}
	poolConfig.ConnConfig = config.Copy()
	poolConfig.ConnConfig.RuntimeParams["jit"] = "off"
	poolConfig.MaxConns = 6
	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, fmt.Errorf("open the Stripe history: %w", err)
	}
	sql := termSQL
	for _, k := range linkedKinds {
		sql += fmt.Sprintf(schemaSQL, k.table())
	}
	if _, err := pool.Exec(ctx, sql); err != nil {
		pool.Close()
		return nil, fmt.Errorf("make the tables of the Stripe history: %w", err)
	}
	return &Store{pool: pool}, nil
}

// Use puts the accounts that are opened from now on in test mode.
func (s *Store) Use(upstream *Upstream) { s.upstream = upstream }

// Close ends the store's connections. It leaves the database.
func (s *Store) Close() { s.pool.Close() }

func (s *Store) has(k kind) bool {
	_, loaded := s.loaded.Load(k)
	return loaded
}

// table is the FROM item that holds a kind's history, or empty if it has none.
func (s *Store) table(k kind) string {
	switch {
	case k == intents:
		return "(" + intentsSQL + ") as intent"
	case s.has(k) || slices.Contains(linkedKinds, k):
		return k.table()
	}
	return ""
}

// get returns the object that was created by at, or nil.
func (s *Store) get(ctx context.Context, k kind, id string, at time.Time) (object, error) {
	source := s.table(k)
	if source == "" || id == "" || !utf8.ValidString(id) || strings.ContainsRune(id, 0) {
		return nil, nil
	}
	found, err := s.recent.answer([...]any{k, id, at}, func() ([]object, error) {
		return s.query(ctx, "select id, created, data from "+source+" where id = $1 and created <= $2", id, at)
	})
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// page returns the first objects within the selection's bounds that may have its term.
func (s *Store) page(ctx context.Context, q selection, size int) ([]object, error) {
	question := [...]any{q.kind, q.term, q.after, q.before, q.oldestFirst, size}
	return s.recent.answer(question, func() ([]object, error) { return s.readPage(ctx, q, size) })
}

func (s *Store) readPage(ctx context.Context, q selection, size int) ([]object, error) {
	source, direction := s.table(q.kind), "desc"
	if source == "" {
		return nil, nil
	}
	if q.term != 0 {
		// The offset keeps the planner from walking the whole history in order, in hope of an early hit.
		source = "(select * from " + source + " where terms @> array[@term::bigint] offset 0) as objects"
	}
	if q.oldestFirst {
		direction = "asc"
	}
	return s.query(ctx, fmt.Sprintf(pageSQL, source, direction), pgx.NamedArgs{
		"term": q.term, "size": size,
		"after_created": q.after.created, "after_id": q.after.id,
		"before_created": q.before.created, "before_id": q.before.id,
	})
}

func (s *Store) query(ctx context.Context, sql string, args ...any) ([]object, error) {
	rows, err := s.pool.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (object, error) {
		var (
			id      string
			created time.Time
			data    recorder.Fields
		)
		err := row.Scan(&id, &created, &data)
		return object(data).with(object{"id": id, "created": created.Unix(), keyCreated: created}), err
	})
}

// indexed are the fields that objects can be looked up by, with metadata. The most selective come first.
var indexed = []string{
	"charge", "payment_intent", "invoice", "subscription", "customer", "email", "receipt_email", "phone", "name", "code", "product", "amount",
}

// term stands for a field's value in the index. It ignores case and may collide, so readers check what they find.
func term(field, value string) int64 {
	sum := md5.Sum([]byte(field + "=" + strings.ToLower(value))) // Postgres has this hash too
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}

func termsOf(o object) []int64 {
	terms := []int64{}
	for _, field := range indexed {
		if o.has(field) {
			terms = append(terms, term(field, o.text(field)))
		}
	}
	for field := range o.only("coupon", "promotion_code") {
		terms = append(terms, term(field, whole(o[field]).id()))
	}
	if o.has(keySubscription) {
		terms = append(terms, term("subscription", o.text(keySubscription)))
	}
	for _, item := range o.children("items") {
		terms = append(terms, term("item", item.id()))
	}
	metadata := o.child("metadata")
	for key := range metadata {
		terms = append(terms, term("metadata."+key, metadata.text(key)))
	}
	return terms
}
