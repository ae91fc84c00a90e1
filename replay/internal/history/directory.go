package history

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/customers"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// Directory reads who is named in each case and in what people did on it. It takes all cases, so that no verdict depends on the selection.
func (h *History) Directory(ctx context.Context, conn *pgx.Conn) (*customers.Directory, error) {
	directory := customers.NewDirectory()
	var c recorder.Case
	var input string
	rows, _ := conn.Query(ctx, "select id, at, left(input::text, $1) from replaydiff_cases", maxInputBytes) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&c.ID, &c.At, &input}, func() error {
		c.Input = fieldsOrText(input)
		directory.Add(c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, q := range h.Queries {
		var row string
		rows, _ := conn.Query(ctx, `select q.case_id::text, left(to_jsonb(q.*)::text, $1) from `+q.Query.From()+`
			where q.case_id::text in (select id from replaydiff_cases)`, maxInputBytes)
		_, err := pgx.ForEachRow(rows, []any{&c.ID, &row}, func() error {
			action, _ := toAction(q.Config.Kind, fieldsOrText(row)) // a bad row spoils only its own case
			directory.AddAction(c.ID, action)
			return nil
		})
		if err != nil {
			return nil, q.Query.Failed(err)
		}
	}
	return directory, nil
}

// fieldsOrText keeps a row that is too large or too deep as one text.
func fieldsOrText(row string) (fields recorder.Fields) {
	if text.TooDeep([]byte(row)) || fields.UnmarshalJSON([]byte(row)) != nil || fields == nil {
		return recorder.Fields{"text": row}
	}
	return fields
}
