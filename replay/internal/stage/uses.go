package stage

import (
	"context"
	"regexp"

	"github.com/replaydiff/replaydiff/recorder"
)

var secretSetting = regexp.MustCompile(`(?i)\..*(secret|key|token|pass|jwt|salt|credential|url|dsn)`)

// describeRole is the role as the audit reads it.
func (t *Template) describeRole() *recorder.Role {
	role := &recorder.Role{Grants: t.analyst.Grants(), MemberOf: t.config.Role.MemberOf, Settings: map[string]string{}}
	role.BypassRLS = t.config.Role.BypassRLS
	for name, value := range t.config.Role.Settings {
		if secretSetting.MatchString(name) {
			value = ""
		}
		role.Settings[name] = value
	}
	return role
}

// uses says which grants the scene's agent used.
func (s *Scene) uses(ctx context.Context) ([]recorder.Use, error) {
	template := s.stage.template
	login, err := template.server.Config(s.stage.name)
	if err != nil {
		return nil, err
	}
	return template.analyst.Uses(ctx, login, s.trial.TakeStatements())
}
