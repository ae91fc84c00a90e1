package rowcapture

import (
	"regexp"
	"slices"
	"strings"
)

const valuePattern = `(?:'[^']*'|\([^()]*\)|[^,()'])+`

var (
	// insertPattern finds an insert's table, its list of columns, and its first list of values.
	insertPattern = regexp.MustCompile(`(?i)\b(?:insert\s+into|copy)\s+((?:"[^"]*"|[^\s("])+)(?:\s+as\s+\w+)?\s*` +
		`(?:\(([^)]*)\))?\s*(?:values\s*\(((?:` + valuePattern + `,?)+)\)|(default)\s+values)?`)
	eachValue = regexp.MustCompile(valuePattern)
	madeThere = regexp.MustCompile(`(?i)^\s*(?:default|[\w.]*(?:uuid|ulid|nanoid|random)\w*\(\))\s*$`)
)

// supplied guesses from the agent's statement whether it gave a new row's column
// its value. Postgres does not tell a trigger which values came from defaults.
func supplied(e *entry, name string) bool {
	value := strings.Trim(string(e.new[name]), `"`)
	if strings.Contains(strings.ToLower(e.statement), strings.ToLower(value)) {
		return true
	}
	if !e.byAgent() {
		return false
	}
	inserts := insertPattern.FindAllStringSubmatch(e.statement, -1)
	direct := slices.DeleteFunc(slices.Clone(inserts), func(match []string) bool {
		return !strings.EqualFold(unqualified(match[1]), unqualified(e.table.Name))
	})
	if len(direct) > 0 { // or else it went through a view, or straight to a partition
		inserts = direct
	}
	return slices.ContainsFunc(inserts, func(match []string) bool {
		columns, values, allDefault := match[2], eachValue.FindAllString(match[3], -1), match[4] != ""
		place := e.table.Columns[name].Number - 1
		if columns != "" {
			place = slices.IndexFunc(strings.Split(columns, ","), func(listed string) bool {
				return strings.EqualFold(unqualified(listed), name)
			})
		}
		if place < 0 || allDefault {
			return false
		}
		return place >= len(values) || !madeThere.MatchString(values[place])
	})
}

func unqualified(name string) string {
	return strings.Trim(name[strings.LastIndex(name, ".")+1:], "\" \t\r\n")
}
