package follow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

const runSetup = "Have an administrator run the SQL from: replaydiff record --print-sql"

var errNoSlot = errors.New("the server has no free replication slot")

// check names everything that stands in the way at once.
func (s server) check(tables []table) error {
	var problems []error
	lack := func(lacking bool, problem usererr.Error) {
		if lacking {
			problems = append(problems, problem.At(urlKey))
		}
	}
	lack(s.Standby, usererr.New("this server is a standby").Fix("Name the primary"))
	lack(s.WALLevel != "logical", usererr.New("wal_level is %s, and record needs logical", s.WALLevel).
		Fix("Run: alter system set wal_level = logical; and restart the server. A hosted database has a setting, such as rds.logical_replication"))
	lack(!s.MayReplicate, usererr.New("the login %s may not use replication", s.Login).Fix(runSetup))
	lack(s.FreeSlots < 1, usererr.New("%w", errNoSlot).Fix("Raise max_replication_slots, or drop a slot that is not in use"))
	lack(strings.Contains(s.Synchronous, "*"),
		usererr.New("synchronous_standby_names has a *, so the server could take record for a standby, and make commits wait for it").
			Fix("List the standbys there by name, or use rewind.backups"))
	lack(s.Publication == nil, usererr.New("the database %s has no publication named %s", s.Database, publicationName).Fix(runSetup))
	if s.Publication != nil {
		lack(len(tables) == 0, usererr.New("the publication %s has no tables", publicationName).Fix(runSetup))
		lack(!s.Publication.AllChanges, usererr.New("the publication %s leaves out some kinds of change", publicationName).Fix(runSetup))
	}
	for _, rule := range []struct {
		applies       func(table) bool
		cause, remedy string
	}{
		{func(t table) bool { return t.Filtered }, "the publication has only some rows or columns of %s", runSetup},
		{func(t table) bool { return t.Partition }, "the publication has the partition %s without its table", runSetup},
		{func(t table) bool { return t.Unlogged }, "the publication has %s, with a partition that is unlogged or foreign", runSetup},
		{s.excludes, "the publication has %s, whose rows source.exclude keeps in the source", runSetup},
		{func(t table) bool { return t.Denied }, "the login may not read %s", runSetup},
		{func(t table) bool { return t.RowSecurity }, "row security would hide rows of %s from the login",
			fmt.Sprintf("Let it see every row: alter role %s bypassrls", catalog.Quote(s.Login))},
	} {
		found := names(tables, rule.applies)
		lack(found != "", usererr.New(rule.cause, found).Fix("%s", rule.remedy))
	}
	return errors.Join(problems...)
}

// warning is about a publication that endangers production, whether or not it is recorded.
func (s server) warning(tables []table) string {
	if found := names(tables, func(t table) bool { return t.NoIdentity }); found != "" {
		return fmt.Sprintf("Warning: the publication has %s, with no replica identity, so production's own updates and deletes fail there. %s",
			found, runSetup)
	}
	if s.Publication.AllTables {
		return "Warning: the publication is for all tables, so production's own updates and deletes will fail in any new table with no key. " + runSetup
	}
	return ""
}

func names(tables []table, applies func(table) bool) string {
	var found []string
	for _, t := range tables {
		if applies(t) {
			found = append(found, t.String())
		}
	}
	return text.List(found, 10)
}

// whyLeftOut is empty for a table that is safe to publish.
func (s server) whyLeftOut(t table) string {
	switch {
	case s.excludes(t):
		return "source.exclude has it"
	case t.Unlogged:
		return "it is unlogged, or has a partition that is unlogged or foreign"
	case t.NoIdentity:
		return "it has no replica identity (a primary key that is not deferrable, and has no generated column)"
	case t.NoSharedKey:
		return "it has no primary key, so a new partition would have no replica identity"
	case t.RowSecurity:
		return "row security would hide rows from the login, which lacks bypassrls"
	}
	return ""
}

// SetupSQL writes what an administrator must run before [Run] can follow the source. It changes nothing itself.
func SetupSQL(ctx context.Context, source snapshot.Source) (string, error) {
	s, tables, err := inspect(ctx, source, true)
	if err != nil {
		return "", err
	}
	type omission struct{ Name, Why string }
	script := struct {
		server
		Tables  []table
		LeftOut []omission
		// Replace is set for a publication that a new list of tables would not mend.
		Replace bool
	}{server: s, Replace: s.Publication != nil && (s.Publication.AllTables || !s.Publication.AllChanges)}
	var reasons []string
	for _, t := range tables {
		if why := s.whyLeftOut(t); why != "" {
			script.LeftOut, reasons = append(script.LeftOut, omission{t.String(), why}), append(reasons, t.String()+": "+why)
		} else {
			script.Tables = append(script.Tables, t)
		}
	}
	if len(script.Tables) == 0 {
		return "", usererr.New("%s", strings.Join(append([]string{"the database " + s.Database + " has no table to publish"}, reasons...), "\n  ")).
			At(urlKey).Fix("Check the database's name, and give the tables primary keys")
	}
	var sql strings.Builder
	layout := template.Must(template.New("").Funcs(template.FuncMap{"quote": catalog.Quote}).Parse(query("setup.sql.tmpl")))
	err = layout.Execute(&sql, script)
	return sql.String(), err
}
