package role

import (
	"regexp"

	"github.com/replaydiff/replaydiff/recorder"
)

var secretSetting = regexp.MustCompile(`(?i)\..*(secret|key|token|pass|jwt|salt|credential|url|dsn)`)

// Describe returns the role as the audit reads it, given the grants that Postgres lists for it.
func (r *Role) Describe(grants []recorder.Grant) *recorder.Role {
	section := r.config.Role
	described := &recorder.Role{Grants: grants, MemberOf: section.MemberOf, BypassRLS: section.BypassRLS, Settings: map[string]string{}}
	for name, value := range section.Settings {
		if secretSetting.MatchString(name) {
			value = ""
		}
		described.Settings[name] = value
	}
	return described
}
