package initconfig

import (
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/secret"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// isSecret is what the masks go by, and hasSecret, which is wider, what the role does.
func (t *table) isSecret(column catalog.Column) bool  { return t.sampled(column).Likely() }
func (t *table) hasSecret(column catalog.Column) bool { return t.sampled(column).Possible() }

func (t *table) sampled(column catalog.Column) secret.Column {
	return secret.Column{
		Name: column.Name, Category: column.Category, Bytes: column.BaseType == pgtype.ByteaOID,
		Joins: t.joinsOn(column.Name), Samples: t.samples[column.Name],
	}
}

// secretMask is empty where no mask fits the column. The role is still not granted it.
func (t *table) secretMask(column catalog.Column) string {
	isJSON := column.BaseType == pgtype.JSONOID || column.BaseType == pgtype.JSONBOID
	switch {
	case column.Category == "S", isJSON, column.BaseType == pgtype.TextArrayOID, column.BaseType == pgtype.VarcharArrayOID:
		return "redact"
	case column.NotNull, t.joinsOn(column.Name):
		return ""
	}
	return "null"
}

// joinsOn reports whether the column is the table's key, or an end of a link.
func (t *table) joinsOn(column string) bool {
	return column == t.key() || slices.ContainsFunc(t.schema.tables, func(from *table) bool {
		return slices.ContainsFunc(from.links, func(l link) bool { return from == t && l.column == column || l.to == t && l.key == column })
	})
}
