package config

// A Grant is a table, written "orders", or some of its columns, written "orders(status, refunded_at)".
type Grant struct {
	Table   string
	Columns []string
	Place   Place
}
