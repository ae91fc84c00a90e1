package audit

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

//go:embed role.sql.tmpl
var roleTemplate string

var (
	timeouts        = []string{"statement_timeout", "lock_timeout"}
	defaultTimeouts = map[string]string{"statement_timeout": "5s", "lock_timeout": "2s"}
)

// script writes role.sql.
func (r *roleInspector) script() string {
	var parts struct {
		Cases                                   string
		BypassRLS                               bool
		Warnings, Settings, Memberships, Grants []string
	}
	parts.BypassRLS = r.Manifest.Role.BypassRLS
	parts.Cases, parts.Settings, parts.Grants = text.Count(len(r.cases), "case"), settingLines(r.Manifest.Role), r.grantLines()
	if r.partial {
		parts.Warnings = append(parts.Warnings, "some cases were not seen to their end, so grants may be missing.")
	}
	if r.denied {
		parts.Warnings = append(parts.Warnings, "the agent was denied statements, and this role would deny them too.")
	}
	for _, name := range r.Manifest.Role.MemberOf {
		parts.Memberships = append(parts.Memberships, quoteName(name))
	}
	var script strings.Builder
	_ = template.Must(template.New("").Parse(roleTemplate)).Execute(&script, parts) // the fields are all there, and a Builder takes all
	return script.String()
}

func (r *roleInspector) grantLines() (lines []string) {
	grants, schemas := r.Manifest.Role.Grants, map[string]bool{}
	for _, grant := range grants {
		if r.uses[grantKey{grant.Privilege, grant.Object}] != nil {
			schemas[grant.Schema] = true
		}
	}
	for _, grant := range grants {
		use := r.uses[grantKey{grant.Privilege, grant.Object}]
		if schemas[grant.Object] {
			use = &grantUse{}
		}
		if use != nil {
			lines = append(lines, grantLine(grant, use))
		}
	}
	return lines
}

// grantLine grants the table itself only if every column is needed, as by select *, which would break on a new column.
func grantLine(grant recorder.Grant, use *grantUse) string {
	kept, note := use.columnsOf(grant)
	line := "grant " + grant.Privilege
	if len(kept) > 0 && (!grant.WholeTable || len(kept) < len(grant.Columns)) {
		var names []string
		for _, column := range kept {
			names = append(names, quoteName(column))
		}
		line += " (" + strings.Join(names, ", ") + ")"
	}
	line += " on " + grant.Target + ` to "agent";`
	if note != "" {
		line += " -- " + text.PrintableLine(note)
	}
	return line
}

func settingLines(role *recorder.Role) (lines []string) {
	settings := map[string]string{}
	for name, value := range role.Settings {
		settings[strings.ToLower(name)] = value
	}
	for _, name := range timeouts {
		if settings[name] == "" || isOff(settings[name]) {
			settings[name] = defaultTimeouts[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		alter := `alter role "agent" set ` + quoteName(name)
		switch value := settings[name]; {
		case value == "":
			lines = append(lines, "-- Its value may be a secret, so fill it in: "+text.PrintableLine(alter)+" = '';")
		case name == "search_path": // a list, which a literal would make one name of
			lines = append(lines, "select set_config('search_path', "+quoteText(value)+", true); "+alter+" from current;")
		default:
			lines = append(lines, alter+" = "+quoteText(value)+";")
		}
	}
	return lines
}

func settingOf(role *recorder.Role, wanted string) string {
	for name, value := range role.Settings {
		if strings.EqualFold(name, wanted) {
			return value
		}
	}
	return ""
}

// isOff reports whether a timeout is zero, in whatever unit.
func isOff(timeout string) bool {
	return strings.Contains(timeout, "0") && !strings.ContainsAny(timeout, "123456789")
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// quoteText is right whatever standard_conforming_strings says.
func quoteText(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}
