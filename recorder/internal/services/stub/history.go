package stub

import (
	"net/http"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

var methods = []string{
	http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
	"PURGE", "MOVE", "COPY", "MKCOL", "PROPPATCH", "LOCK", "UNLOCK",
}

// bodyKeeps returns which of method, host and path the case's history uses for a field of the body, as in JSON-RPC's
// "method". That shows in a value that no request to the stub can have. In doubt, the name means the request's own.
func (s server) bodyKeeps(stub string) []string {
	return slices.DeleteFunc(slices.Clone(requestLine), func(name string) bool {
		given := false
		for _, action := range s.trial.Case.Human {
			if action.Kind != kinds.HTTP+stub || action.Fields[name] == nil {
				continue
			}
			if given = true; s.couldBeOwn(stub, name, action.Fields) {
				return true
			}
		}
		return !given
	})
}

func (s server) couldBeOwn(stub, name string, fields recorder.Fields) bool {
	value, _ := fields[name].(string)
	method, _ := fields["method"].(string)
	hasMethod := slices.Contains(methods, method)
	return slices.ContainsFunc(s.matchers, func(m matcher) bool {
		switch {
		case m.Name != stub:
			return false
		case name == "host":
			return m.host.MatchString(strings.ToLower(value))
		case name == "path":
			return m.path.MatchString(value) || hasMethod && strings.HasPrefix(value, "/")
		}
		return hasMethod
	})
}
