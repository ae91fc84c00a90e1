package view

import (
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

// Rows are the start of a query's result.
type Rows struct {
	Columns []string `json:"columns"`
	// Values has nil for NULL.
	Values [][]*string `json:"values"`
	// Rest says what is not shown.
	Rest string `json:"rest,omitempty"`
}

func describeRows(rows *recorder.Rows) *Rows {
	if rows == nil {
		return nil
	}
	var rest []string
	if rows.MoreRows > 0 {
		rest = append(rest, Count(rows.MoreRows, "row"))
	}
	if rows.MoreColumns > 0 {
		rest = append(rest, Count(rows.MoreColumns, "column"))
	}
	described := &Rows{Columns: rows.Columns, Values: rows.Values}
	if len(rest) > 0 {
		described.Rest = "Not kept: " + strings.Join(rest, " and ")
	}
	return described
}
