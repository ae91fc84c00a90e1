package initconfig

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// A Helpdesk is a history whose turns are the cases.
type Helpdesk struct {
	conf.Survey
	// History is the path as the config gives it.
	History string
}

var handsOff = text.LazyRegexp(`(?i)escalat|hand.?(off|over)|(needs?|to|for).?(a.)?(human|person|manager|supervisor)|(tier|level).?[23]\b`)

var helpdeskMasks = []setting{
	{"helpdesk.turns.requester_email", "email"}, {"helpdesk.turns.conversation", "text"},
	{"helpdesk.tickets.requester_name", "name"}, {"helpdesk.tickets.requester_phone", "phone"},
}

// ReadHelpdesk reads an export, or what pull wrote, for a config that will be at some path.
func ReadHelpdesk(history, configFile string) (*Helpdesk, error) {
	if _, err := os.Stat(history); err != nil {
		return nil, usererr.New("%w", err).At("--helpdesk").Fix("Name the JSON export, its zip, or the folder that replaydiff pull wrote")
	}
	sections := tap.Sections()
	i := slices.IndexFunc(sections, func(s conf.Section) bool { _, ok := s.(conf.Surveyor); return ok })
	survey, err := sections[i].(conf.Surveyor).Survey(history)
	if problem, ok := errors.AsType[usererr.Error](err); ok && problem.Place == "helpdesk.history" {
		return nil, problem.At("--helpdesk") // there is no config yet
	} else if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(history) {
		history, err = relativeTo(filepath.Dir(configFile), history)
	}
	return &Helpdesk{Survey: survey, History: filepath.ToSlash(history)}, err
}

func relativeTo(dir, path string) (string, error) {
	dir, dirErr := filepath.Abs(dir)
	path, pathErr := filepath.Abs(path)
	relative, err := filepath.Rel(dir, path)
	return relative, errors.Join(dirErr, pathErr, err)
}

// HandoffTags are those that look as if they pass a ticket on.
func (h *Helpdesk) HandoffTags() []string {
	return slices.DeleteFunc(slices.Clone(h.Tags), func(tag string) bool { return !handsOff().MatchString(tag) })
}

// Draft is the config of a team that has no database.
func (h *Helpdesk) Draft() Draft {
	return Draft{Text: render("helpdesk.yaml", &draft{Helpdesk: h, Mask: helpdeskMasks}), Found: h.Found}
}

// findCustomers finds where an agent that knows only the requester's address would start.
func (d *draft) findCustomers() {
	hasAddress := func(t *table) bool { return t.named(texts, "email", "email_address") != "" }
	if d.customers = d.called(hasAddress, "customer", "client", "account", "member", "user", "profile"); d.customers != nil {
		d.note("Customers", d.customers)
	}
}
