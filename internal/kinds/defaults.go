package kinds

import (
	"slices"
	"strings"
)

// These defaults are shared by the differ, the drills, the leak check and the rewind.
// An empty list in the config is a choice, so only nil gets the default.

// CreatedNames are the usual names of the column that says when a row was made, likeliest first.
var CreatedNames = []string{
	"created_at", "createdAt", "inserted_at", "created", "created_on", "date_created", "creation_date", "date_joined",
	"CreatedAt", "createdat", "createdOn", "insertedAt", "dateCreated", "creationDate", "created_date", "createdDate",
	"created_time", "create_time", "create_date", "date_added",
}

// TouchNames are the usual names of the column that says when a row was last changed, likeliest first.
var TouchNames = []string{
	"updated_at", "updatedAt", "modified_at", "updated", "modified", "updated_on", "date_modified", "last_modified",
	"UpdatedAt", "updatedat", "updatedOn", "modifiedAt", "modified_on", "modifiedOn", "date_updated", "dateUpdated", "dateModified",
	"updated_date", "updatedDate", "modified_date", "modifiedDate", "updated_time", "modified_time", "update_time",
	"lastModified", "last_modified_at", "lastModifiedAt", "last_updated", "lastUpdated", "last_updated_at", "lastUpdatedAt", "last_update",
}

// LockVersion is the counter that Rails raises with every update. It holds no time.
const LockVersion = "lock_version"

// Touched reports whether any update may set a column to this value. A usual name is not enough
// if the value is a flag or words: such a column is no bookkeeping.
func Touched(configured []string, column string, value any) bool {
	if configured != nil {
		return slices.Contains(configured, column)
	}
	switch value := value.(type) {
	case bool, map[string]any, []any:
		return false
	case string:
		if !strings.ContainsAny(value, "0123456789") {
			return false
		}
	}
	return column == LockVersion || slices.Contains(TouchNames, column)
}

// Handoff returns the kinds that pass a case to a person.
func Handoff(configured []string) []string {
	if configured == nil {
		return []string{Escalate}
	}
	return configured
}
