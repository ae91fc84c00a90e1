// Package defaults fills in the settings that the differ, the drills, the leak check and the rewind must agree on.
// An empty list is a choice, so only nil gets the default.
package defaults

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

// Touch returns the columns that any update may change.
func Touch(configured []string) []string {
	if configured == nil {
		return touch
	}
	return configured
}

var touch = append([]string{LockVersion}, TouchNames...)

// Handoff returns the kinds that pass a case to a person.
func Handoff(configured []string) []string {
	if configured == nil {
		return []string{"escalate"}
	}
	return configured
}
