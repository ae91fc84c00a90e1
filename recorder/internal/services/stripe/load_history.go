package stripe

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/saved"
)

var (
	//go:embed sql/received.sql
	receivedSQL string
	//go:embed sql/sightings.sql
	sightingsSQL string
	//go:embed sql/link.sql
	linkSQL string
	//go:embed sql/unlisted_refunds.sql
	unlistedRefundsSQL string
)

// Where sightings of one object differ in a field, the highest rank is believed. An event's is its time, below these.
const (
	rankExported = 1<<40 + iota
	rankEmbedded
	rankOwn
)

// A kind's name is its table's, so it must be safe within SQL, and none of those that loading uses.
var (
	kindName   = regexp.MustCompile(`^[a-z][a-z0-9_.]{1,60}$`)
	workTables = []kind{"received", "merged", "paid", "rest", "listed", "incoming"}
)

// A sighting is one mention of an object.
type sighting struct {
	object object
	rank   int64
	change object // if it is an event's subject
}

// An intake turns API objects into rows of the table "received".
type intake struct {
	kinds      map[kind]bool
	firstEvent time.Time
	// gapEnd is when the last gap in the events ended. Those before it are kept, but are not all there were.
	gapEnd time.Time
	serial int64
}

// LoadHistory adds API objects and events of any type and version. It comes before any query's [Store.Load].
// After an error nothing has been added.
func (s *Store) LoadHistory(ctx context.Context, objects iter.Seq2[map[string]any, error]) error {
	in := &intake{kinds: map[kind]bool{}}
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := in.receive(ctx, tx, objects); err != nil {
			return err
		}
		return in.keep(ctx, tx)
	})
	if err != nil {
		return err
	}
	for k := range in.kinds {
		s.loaded.Store(k, true)
	}
	s.firstEvent, s.saved = in.firstEvent, true
	if in.gapEnd.After(s.firstEvent) {
		s.firstEvent = in.gapEnd
	}
	s.recent.forget()
	return nil
}

// keep moves what was received into the history, and links it.
func (in *intake) keep(ctx context.Context, tx pgx.Tx) error {
	if in.kinds[charges] { // a charge says how much of it was refunded, and so may add refunds
		in.kinds[refunds] = true
	}
	for _, k := range slices.Sorted(maps.Keys(in.kinds)) {
		if _, err := tx.Exec(ctx, fmt.Sprintf(schemaSQL, k.table())); err != nil {
			return err
		}
		if err := merge(ctx, tx, k, fmt.Sprintf(sightingsSQL, k)); err != nil {
			return err
		}
	}
	if err := merge(ctx, tx, customers, strings.Replace(impliedSQL, "from incoming", "from "+datedSightings, 1)); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, linkSQL+unlistedRefundsSQL)
	return err
}

const datedSightings = "(select * from received where created is not null and jsonb_typeof(data -> 'customer') = 'string') as dated"

func (in *intake) receive(ctx context.Context, tx pgx.Tx, objects iter.Seq2[map[string]any, error]) error {
	if _, err := tx.Exec(ctx, receivedSQL); err != nil {
		return err
	}
	next, stop := iter.Pull2(objects)
	defer stop()
	var (
		waiting [][]any
		failure error // COPY would hand it back reworded
	)
	columns := []string{"kind", "id", "rank", "serial", "created", "terms", "data", "change"}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"received"}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		for len(waiting) == 0 {
			o, err, more := next()
			if err == nil && more {
				waiting, err = in.rows(object(o))
			}
			if failure = err; err != nil || !more {
				return nil, err
			}
		}
		row := waiting[0]
		waiting = waiting[1:]
		return row, nil
	}))
	return cmp.Or(failure, err)
}

func (in *intake) rows(o object) (rows [][]any, _ error) {
	if created, dated := moment(o["created"]); kind(o.text("object")) == events {
		if !dated {
			return nil, usererr.New("the event %q has no time in \"created\"", o.id()).Fix("Save events whole.")
		}
		if in.firstEvent.IsZero() || created.Before(in.firstEvent) {
			in.firstEvent = created
		}
	} else if o.text("object") == saved.Gap && created.After(in.gapEnd) {
		in.gapEnd = created
	}
	for _, seen := range sightingsIn(o) {
		k := kind(seen.object.text("object"))
		if !seen.object.has("id") || !kindName.MatchString(string(k)) || slices.Contains(workTables, k) {
			continue
		}
		row, err := in.row(k, seen)
		if err != nil {
			return nil, fmt.Errorf("the %s %q: %w", k, seen.object.id(), err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (in *intake) row(k kind, seen sighting) ([]any, error) {
	o := seen.object.with(object{keyOwn: true})
	var created, change any
	if t, ok := moment(o["created"]); ok {
		created = t
	} else if o.has("created") {
		return nil, usererr.New("\"created\" holds %.40q, which is not a time", o.text("created")).Fix("Give Unix seconds, as the API does.")
	} else if strings.HasSuffix(seen.change.text("type"), ".created") {
		created, _ = moment(seen.change["at"])
	} else if seen.rank == rankOwn && slices.Contains([]kind{refunds, creditNotes, adjustments}, k) {
		return nil, usererr.New("it has no \"created\", so nothing tells whether it came before a case or is its answer").Fix("Save it whole.")
	}
	for field := range o.only("amount", "amount_refunded") {
		if o.text(field) != number(o.number(field)).String() && slices.Contains(moneyKinds, k) {
			return nil, usererr.New("its %s, %.40s, is not a whole number of minor units", field, o.text(field)).Fix("Save it as the API gave it.")
		}
	}
	terms := termsOf(o)
	if seen.change != nil {
		terms, change = append(terms, termsOf(seen.change.child("before"))...), map[string]any(seen.change)
	}
	in.kinds[k] = true
	in.serial++
	delete(o, "id")
	return []any{string(k), seen.object.id(), seen.rank, in.serial, created, terms, map[string]any(o), change}, nil
}

var moneyKinds = []kind{charges, refunds, disputes, creditNotes, adjustments}

// sightingsIn gives an object in the store's spelling, and all those within it.
func sightingsIn(o object) (seen []sighting) {
	rank, innerRank := int64(rankOwn), int64(rankEmbedded)
	if o.has(saved.Exported) {
		rank, innerRank = rankExported, 0
	}
	within := func(inner object) { seen = append(seen, sighting{object: inner, rank: innerRank}) }
	if kind(o.text("object")) != events {
		own := respell(o, within)
		return append(seen, sighting{object: own, rank: rank})
	}
	at, _ := moment(o["created"])
	innerRank = at.Unix()
	subject, previous := o.child("data").child("object"), o.child("data").child("previous_attributes")
	subject = object{"object": saved.TypeOf(subject.id())}.with(subject)
	change := object{"event": o["id"], "at": o["created"], "type": o["type"], "automatic": isAutomatic(o)}
	if len(previous) > 0 {
		before := respell(undone(subject, previous), within)
		after := respell(subject, func(object) {})
		maps.DeleteFunc(before, func(field string, value any) bool { return reflect.DeepEqual(value, after[field]) })
		change["before"] = map[string]any(before)
	}
	after := respell(subject, within)
	change["after"] = map[string]any(after)
	return append(seen, sighting{object: after, rank: at.Unix(), change: change}, sighting{object: o, rank: rank})
}

// isAutomatic reports whether an event says that no request caused it. One that lacks the field does not say so.
func isAutomatic(event object) bool {
	request, told := event["request"]
	return told && !whole(request).has("id")
}
