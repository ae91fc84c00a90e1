package stripe

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

var (
	//go:embed sql/incoming.sql
	incomingSQL string
	//go:embed sql/name_refunds.sql
	nameRefundsSQL string
	//go:embed sql/conflict.sql
	conflictSQL string
	//go:embed sql/merge.sql
	mergeSQL string
	//go:embed sql/implied.sql
	impliedSQL string
)

// Load adds the rows of one of the config's queries, and returns how many
// objects they held. The resource is the config's key: charges (to be loaded
// first), refunds, disputes, customers or subscriptions. After an error nothing
// has been added.
func (s *Store) Load(ctx context.Context, resource string, rows iter.Seq2[recorder.Fields, error]) (count int, err error) {
	from, ok := sources[resource]
	if !ok {
		return 0, usererr.New("stripe.%s: no such resource", resource).Fix("Use charges, refunds, disputes, customers or subscriptions.")
	}
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := s.receive(ctx, tx, from, rows); err != nil {
			return err
		}
		count, err = keep(ctx, tx, from.kind)
		return err
	})
	if err != nil {
		return 0, err
	}
	s.recent.forget()
	s.loaded.Store(from.kind, true)
	return count, nil
}

// receive checks the rows and streams them into a temporary table.
func (s *Store) receive(ctx context.Context, tx pgx.Tx, from source, rows iter.Seq2[recorder.Fields, error]) error {
	if _, err := tx.Exec(ctx, incomingSQL); err != nil {
		return err
	}
	next, stop := iter.Pull2(rows)
	defer stop()
	var rowErr error // COPY would hand it back reworded
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"incoming"}, []string{"id", "created", "terms", "data"},
		pgx.CopyFromFunc(func() (values []any, _ error) {
			for values == nil && rowErr == nil {
				row, err, more := next()
				if rowErr = err; !more || err != nil {
					break
				}
				values, rowErr = s.encode(ctx, from, object(row))
			}
			return values, rowErr
		}))
	return cmp.Or(rowErr, err)
}

// encode gives the values to copy for a row, or none if the row has nothing to do with Stripe.
func (s *Store) encode(ctx context.Context, from source, row object) ([]any, error) {
	o, err := from.read(row)
	if o == nil {
		return nil, err
	}
	if from.ofCharge && !o.has("charge") {
		if o["charge"], err = s.chargeOfIntent(ctx, o); err != nil {
			return nil, err
		}
	}
	created, _ := moment(o["created"])
	id, terms := o["id"], termsOf(o)
	delete(o, "id")
	return []any{id, created, terms, map[string]any(o)}, nil
}

func (s *Store) chargeOfIntent(ctx context.Context, o object) (string, error) {
	v := s.view(ctx, endOfTime)
	charge := v.latestCharge(o.text("payment_intent"))
	if charge == nil && v.err == nil {
		return "", usererr.New("%s: no charge has its payment_intent, %q", rowName(o), o.text("payment_intent")).
			Fix("Select a charge column here, or payment_intent in stripe.charges.")
	}
	return charge.id(), v.err
}

// keep moves what was received into the history.
func keep(ctx context.Context, tx pgx.Tx, k kind) (int, error) {
	if k == refunds {
		if _, err := tx.Exec(ctx, nameRefundsSQL); err != nil {
			return 0, err
		}
	}
	var count, rows int
	if err := tx.QueryRow(ctx, "select count(distinct id), count(*) from incoming").Scan(&count, &rows); err != nil {
		return 0, err
	}
	distinct := "table incoming"
	if count < rows {
		if err := checkRepeats(ctx, tx, k); err != nil {
			return 0, err
		}
		distinct = "select distinct on (id) * from incoming order by id"
	}
	err := merge(ctx, tx, k, distinct)
	if err == nil && (k == charges || k == subscriptions) {
		err = merge(ctx, tx, customers, impliedSQL)
	}
	return count, err
}

func checkRepeats(ctx context.Context, tx pgx.Tx, k kind) error {
	var id, column string
	if err := tx.QueryRow(ctx, conflictSQL).Scan(&id, &column); errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return usererr.New("the id %q has several rows, which differ in column %q", id, column).
		Fix("Return one row per %s: look for a join that multiplies them, or use group by.", k)
}

func merge(ctx context.Context, tx pgx.Tx, k kind, rowsSQL string) error {
	sql := fmt.Sprintf(mergeSQL, k.table(), rowsSQL)
	if k == charges {
		sql += `create index on charge (((data ->> 'payment_intent') collate "C"));`
	}
	// Statistics of the ids and times are enough to choose an index, and a small sample gives them.
	_, err := tx.Exec(ctx, sql+"set local default_statistics_target = 10; analyze "+k.table())
	return err
}
