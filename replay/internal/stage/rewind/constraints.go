package rewind

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
)

//go:embed constraints.sql
var constraintsSQL string

const (
	triggersOff = "set local session_replication_role = replica"
	// The classes of error for a value that its type does not take, and for a row that breaks a constraint.
	dataException      = "22"
	integrityViolation = "23"
)

// A lift gets one constraint out of the way, and back in force.
type lift struct{ Name, Off, On string }

// writeAsThen runs write in a transaction, with triggers off. An old row need not meet a constraint that came
// after it, so each one that objects is lifted for this transaction. It holds again for whatever is written next.
func writeAsThen(ctx context.Context, conn *pgx.Conn, write func(pgx.Tx) error) (lifts []lift, err error) {
	var objection error
	for {
		err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: "begin; " + triggersOff}, func(tx pgx.Tx) error {
			for _, l := range lifts {
				if _, err := tx.Exec(ctx, l.Off); query.Refusal(err) != nil {
					return objection // as for the NOT NULL of a primary key
				} else if err != nil {
					return err
				}
			}
			if err := write(tx); err != nil {
				return err
			}
			for _, l := range lifts {
				if _, err := tx.Exec(ctx, "reset role; "+l.On); err != nil {
					return err
				}
			}
			return nil
		})
		if !refusedAs(integrityViolation, err) {
			return lifts, err
		}
		objection = err
		l, err := findLift(ctx, conn, objection)
		if errors.Is(err, pgx.ErrNoRows) || slices.Contains(lifts, l) {
			return nil, objection
		} else if err != nil {
			return nil, err
		}
		lifts = append(lifts, l)
	}
}

func findLift(ctx context.Context, conn *pgx.Conn, objection error) (lift, error) {
	e := query.Refusal(objection)
	rows, _ := conn.Query(ctx, constraintsSQL, e.Code, e.SchemaName, e.TableName, e.ColumnName, e.DataTypeName, e.ConstraintName)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[lift]) // which reports the query's error
}

func refusedAs(class string, err error) bool {
	refusal := query.Refusal(err)
	return refusal != nil && strings.HasPrefix(refusal.Code, class)
}
