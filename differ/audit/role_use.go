package audit

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

type grantKey struct{ privilege, object string }

// A grantUse sums up what all trials needed of one grant.
type grantUse struct {
	// cases are those in which it was used for sure, once for each trial.
	cases      []string
	columns    []string
	allColumns bool
	// unsure names the first code that may have used it, in unsureCase.
	unsure, unsureCase string
}

func (u *grantUse) add(use recorder.Use, result differ.Result) {
	if use.Unsure != "" && u.unsure == "" {
		u.unsure, u.unsureCase = use.Unsure, result.Case
	}
	if use.Unsure != "" && !leftRows(use, result) {
		return
	}
	u.cases, u.allColumns = append(u.cases, result.Case), u.allColumns || use.AllColumns
	for _, column := range use.Columns {
		if !slices.Contains(u.columns, column) {
			u.columns = append(u.columns, column)
		}
	}
}

// leftRows settles an unsure write: the table did change in that way.
func leftRows(use recorder.Use, result differ.Result) bool {
	kind := kinds.Row(strings.ReplaceAll(use.Object, `"`, ""), use.Privilege)
	return slices.ContainsFunc(result.Agent, func(a recorder.Action) bool { return a.Kind == kind && a.Source != recorder.Declared })
}

// columnsOf returns the columns to keep of a grant, and a note if they are more than were seen in use.
func (u *grantUse) columnsOf(grant recorder.Grant) (kept []string, note string) {
	switch {
	case u.unsure != "":
		return grant.Columns, "kept as configured: " + u.unsure + " may need it"
	case u.allColumns || len(grant.Columns) == 0:
		return grant.Columns, ""
	case len(u.columns) == 0 && grant.Privilege == "update": // the first column is mostly the key
		return grant.Columns[len(grant.Columns)-1:], "only to lock rows, for which any one column will do"
	case len(u.columns) == 0:
		return grant.Columns[:1], "no column was named, so any one will do"
	}
	return slices.DeleteFunc(slices.Clone(grant.Columns), func(column string) bool { return !slices.Contains(u.columns, column) }), ""
}
