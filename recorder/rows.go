package recorder

// Rows are the start of a query's result, as text.
type Rows struct {
	Columns []string `json:"columns"`
	// Values has a list for each row, in which nil is NULL.
	Values [][]*string `json:"values"`
	// Withheld names the columns that look like secrets. None of their values is kept.
	Withheld []string `json:"withheld,omitempty"`
	// MoreRows and MoreColumns count what is left out for its size.
	MoreRows    int `json:"more_rows,omitempty"`
	MoreColumns int `json:"more_columns,omitempty"`
}
