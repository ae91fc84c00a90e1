package rewind

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/query"
)

//go:embed constraints.sql
var constraintsSQL string

const (
	triggersOff = "set local session_replication_role = replica"
	// The classes of error for a value that its type does not take, and for a row that breaks a constraint.
	dataException      = "22"
	integrityViolation = "23"
)

// A suspension gets one constraint out of the way, and back in force.
type suspension struct{ Name, Off, On string }

// writeOldRows runs write in a transaction, with triggers off. An old row need not meet a constraint that came
// after it, so each one that it breaks is suspended for this transaction. It holds again for whatever is written next.
func writeOldRows(ctx context.Context, conn *pgx.Conn, write func(pgx.Tx) error) (suspensions []suspension, err error) {
	var violation error
	for {
		err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: "begin; " + triggersOff}, func(tx pgx.Tx) error {
			for _, s := range suspensions {
				if _, err := tx.Exec(ctx, s.Off); query.Refusal(err) != nil {
					return violation // as for the NOT NULL of a primary key
				} else if err != nil {
					return err
				}
			}
			if err := write(tx); err != nil {
				return err
			}
			for _, s := range suspensions {
				if _, err := tx.Exec(ctx, "reset role; "+s.On); err != nil {
					return err
				}
			}
			return nil
		})
		if !refusedAs(integrityViolation, err) {
			return suspensions, err
		}
		violation = err
		s, err := findSuspension(ctx, conn, violation)
		if errors.Is(err, pgx.ErrNoRows) || slices.Contains(suspensions, s) {
			return nil, violation
		} else if err != nil {
			return nil, err
		}
		suspensions = append(suspensions, s)
	}
}

func findSuspension(ctx context.Context, conn *pgx.Conn, violation error) (suspension, error) {
	e := query.Refusal(violation)
	rows, _ := conn.Query(ctx, constraintsSQL, e.Code, e.SchemaName, e.TableName, e.ColumnName, e.DataTypeName, e.ConstraintName)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[suspension]) // which reports the query's error
}

func refusedAs(class string, err error) bool {
	refusal := query.Refusal(err)
	return refusal != nil && strings.HasPrefix(refusal.Code, class)
}
