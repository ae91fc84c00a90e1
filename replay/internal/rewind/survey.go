package rewind

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// surveySize is how many of a table's newest audit rows are surveyed, those before the oldest case too.
const surveySize = 10_000

// A survey is what a table's trail shows of the way in which the application spells values.
type survey struct {
	// numbers holds each number that today's rows have where their last change left a label.
	numbers      map[cell]map[string]bool
	placeholders map[cell]bool
}

type cell struct{ column, text string }

type surveyed struct {
	query int
	table string
}

func (r *auditReader) survey(ctx context.Context, of *change) (*survey, error) {
	if s := r.surveys[surveyed{of.Query, of.Table}]; s != nil {
		return s, nil
	}
	trail := r.queries[of.Query]
	rows, _ := r.conn.Query(ctx, fmt.Sprintf(`select %s from (%s where q."table"::text = $1) changes order by at desc, position desc limit %d`,
		auditColumns, auditSQL(of.Query, trail, trail.From(), trail.Moment("at")), surveySize), of.Table) // CollectRows reports the error
	newest, err := pgx.CollectRows(rows, pgx.RowToStructByPos[auditRow])
	if err != nil {
		return nil, trail.Failed(err)
	}
	s := &survey{numbers: map[cell]map[string]bool{}, placeholders: map[cell]bool{}}
	r.surveys[surveyed{of.Query, of.Table}] = s
	seen := map[string]bool{}
	for _, row := range newest {
		c, err := parseChange(of.table, row)
		for name, value := range c.after {
			if text, ok := value.(string); ok && c.Pairs && c.old[name] == text {
				s.placeholders[cell{name, text}] = true
			}
		}
		if err == nil && !seen[c.rowName()] && c.op != deleted && len(c.after) > 0 {
			if err := r.learnLabels(ctx, s, c); err != nil {
				return nil, err
			}
		}
		seen[c.rowName()] = true
	}
	return s, nil
}

// learnLabels holds the state that a row's last change left against the row.
func (r *auditReader) learnLabels(ctx context.Context, s *survey, c *change) error {
	state := recorder.Fields{}
	maps.Copy(state, c.old)
	maps.Copy(state, c.after)
	for name, value := range state {
		if column := c.table.Column(name); column == nil || !isLabel(column, value) {
			continue
		}
		number, err := r.today(ctx, c, "t."+catalog.Quote(name))
		if err != nil {
			return err
		}
		if label := (cell{name, fmt.Sprint(value)}); number != nil && s.numbers[label] == nil {
			s.numbers[label] = map[string]bool{*number: true}
		} else if number != nil {
			s.numbers[label][*number] = true
		}
	}
	return nil
}

// isLabel reports whether a value is a word where the column has a number, as with Rails' enums.
func isLabel(column *catalog.Column, value any) bool {
	text, ok := value.(string)
	if !ok || !isInteger(column) {
		return false
	}
	_, err := strconv.ParseInt(text, 10, 64)
	return err != nil
}

// numberOf returns the number of a label, if all rows agree on it and no other label has it.
func (r *auditReader) numberOf(ctx context.Context, c *change, column *catalog.Column) (any, error) {
	s, err := r.survey(ctx, c)
	if err != nil {
		return nil, err
	}
	label := cell{column.Name, fmt.Sprint(c.old[column.Name])}
	for number := range s.numbers[label] {
		sure := len(s.numbers[label]) == 1
		for other, numbers := range s.numbers {
			sure = sure && (other == label || other.column != label.column || !numbers[number] || len(numbers) > 1)
		}
		if sure {
			return number, nil
		}
	}
	return nil, loss("the trail holds a label whose number today's rows do not show. Translate it in the query")
}

// today returns an expression on the changed row t as it is now, in text. It is nil if there is no such row.
func (r *auditReader) today(ctx context.Context, c *change, expression string) (*string, error) {
	key, err := json.Marshal(c.key)
	if err != nil {
		return nil, err
	}
	return r.lookUp(ctx, "select ("+expression+")::text "+rowByKey(c.table, names(c.key)), key)
}

// sample returns one of a column's values of today whose text meets a condition, or nil.
func (r *auditReader) sample(ctx context.Context, table *catalog.Table, column *catalog.Column, condition string) (value *string, err error) {
	sql := fmt.Sprintf("select %[1]s::text from %[2]s where %[1]s::text %[3]s limit 1", catalog.Quote(column.Name), table.SQL(), condition)
	if _, known := r.samples[sql]; !known {
		r.samples[sql], err = r.lookUp(ctx, sql)
	}
	return r.samples[sql], err
}

// lookUp takes a refusal, as of a key of the wrong type, for no row.
func (r *auditReader) lookUp(ctx context.Context, sql string, args ...any) (value *string, err error) {
	if _, err := r.conn.Exec(ctx, "savepoint look"); err != nil {
		return nil, err
	}
	err = r.conn.QueryRow(ctx, sql, args...).Scan(&value)
	if err == nil || errors.Is(err, pgx.ErrNoRows) || query.Refusal(err) != nil {
		_, err = r.conn.Exec(ctx, "rollback to look; release look")
	}
	return value, err
}
