package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A locale decides how a database sorts text and changes its case. The zero value is unknown.
type locale struct {
	Collate, Ctype string
	// Provider is "icu" or "builtin", with its own Name for the locale; anything else is the system's.
	Provider, Name string
}

var (
	createDatabase = regexp.MustCompile(`CREATE DATABASE .* WITH TEMPLATE = template0 .*;`)
	databaseOption = regexp.MustCompile(`(\w+) = '?([^' ;]*)`)
)

// localeIn reads the CREATE DATABASE statement that archives, and plain dumps made with -C, begin with.
func localeIn(head []byte) locale {
	var l locale
	for _, option := range databaseOption.FindAllStringSubmatch(string(createDatabase.Find(head)), -1) {
		switch value := option[2]; option[1] {
		case "LOCALE":
			l.Collate, l.Ctype = value, value
		case "LC_COLLATE":
			l.Collate = value
		case "LC_CTYPE":
			l.Ctype = value
		case "LOCALE_PROVIDER":
			l.Provider = value
		case "ICU_LOCALE", "BUILTIN_LOCALE":
			l.Name = value
		}
	}
	return l
}

// clauses returns the options of CREATE DATABASE that give this locale, and those that come close. Best first.
func (l locale) clauses() (exact, near []string) {
	if l.Collate == "" {
		return []string{""}, nil
	}
	system := fmt.Sprintf("lc_collate %s lc_ctype %s", literal(l.Collate), literal(l.Ctype))
	if l.Provider == "icu" || l.Provider == "builtin" {
		own := fmt.Sprintf("locale_provider %s %[1]s_locale %s", l.Provider, literal(l.Name))
		return []string{system + " " + own, own}, []string{system, ""}
	}
	if language, _, _ := strings.Cut(l.Collate, "."); strings.Contains(language, "_") {
		near = append(near, "locale_provider icu icu_locale "+literal(strings.ReplaceAll(language, "_", "-")))
	}
	return []string{system}, append(near, "")
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (c *cluster) createDatabase(ctx context.Context, database string, l locale) (warnings []string, err error) {
	exact, near := l.clauses()
	for i, clause := range slices.Concat(exact, near) {
		err = c.exec(ctx, "create database %s owner %s template template0 encoding 'UTF8' %s", quote(database), Owner, clause+c.server.CopyStrategy())
		if err != nil {
			continue
		}
		if i >= len(exact) {
			warnings = append(warnings, fmt.Sprintf(
				"the source's locale %s is not available here, so text may sort differently; install it to match", cmp.Or(l.Name, l.Collate)))
		}
		return warnings, nil
	}
	return nil, fmt.Errorf("create the database %s: %w", database, err)
}
