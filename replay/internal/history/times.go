package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// yearNotFirst matches a date such as 03/04/2026, of which Postgres would guess the order.
const yearNotFirst = `^\s*\d{1,2}[-/.]\d{1,2}[-/.]`

// checkTextTimes keeps an import's column that was given no type from putting cases at the wrong moment.
func (h *History) checkTextTimes(ctx context.Context, conn *pgx.Conn, cfg *config.Config, cases *query.Select, column string) error {
	if oid := cases.Type(column); oid != pgtype.TextOID && oid != pgtype.VarcharOID {
		return nil
	}
	var unclear string
	value := "q." + catalog.Quote(column)
	err := conn.QueryRow(ctx, "select "+value+" from "+cases.From()+" where "+value+" ~ $1 limit 1", yearNotFirst).Scan(&unclear)
	if err == nil {
		return usererr.New("%s is text, and %q could be misread", column, unclear).At(cases.Place).
			Fix("Give an import's column the type time under imports.NAME.types, or use to_timestamp")
	}
	if !errors.Is(err, pgx.ErrNoRows) {
		return cases.Failed(err)
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Imports)) {
		if cfg.Imports[name].Timezone != "" {
			h.Warnings = append(h.Warnings, fmt.Sprintf(
				"cases.query: %s is text, so imports.%s.timezone does not apply to it. Give the column the type time under imports.%[2]s.types.",
				column, name))
		}
	}
	return nil
}
