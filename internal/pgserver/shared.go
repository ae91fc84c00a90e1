package pgserver

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// RoleMark is the comment on each role that we make. On a shared server only roles that bear it are removed.
const RoleMark = "made by replaydiff, and removed after its run"

// Shared describes a server that holds more than our run.
type Shared struct {
	// Run is in the names of the run's databases and logins.
	Run string
	// Roles were there before the run, and are not ours to change.
	Roles []string
}

// Shared tells whether the server is the user's, and outlives the run.
func (s *Server) Shared() bool { return s.parts.Shared != nil }

// HadRole tells whether a role was on a shared server before the run.
func (s *Server) HadRole(name string) bool {
	return s.Shared() && slices.Contains(s.parts.Shared.Roles, name)
}

// Name returns the name of one of the run's databases or logins, such as "template".
func (s *Server) Name(purpose string) string {
	if s.Shared() {
		return "replaydiff_" + s.parts.Shared.Run + "_" + purpose
	}
	return "replaydiff_" + purpose
}

// CreateRole returns the statements that make a role and mark it as ours. Sent together, they are one transaction.
func CreateRole(name, options string) string {
	return fmt.Sprintf("create role %s %s; comment on role %[1]s is '%[3]s'", pgx.Identifier{name}.Sanitize(), options, RoleMark)
}
