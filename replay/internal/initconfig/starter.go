// Package initconfig drafts a config from a database's catalog and a few of its rows.
//
// It guesses from names and from the look of values. What it cannot know gets a
// marked line, and [RefuseMarked] keeps a config from being used while one is left.
package initconfig

import (
	"context"
	"embed"
	"slices"
	"strings"
	"text/template"
)

//go:embed starter.yaml helpdesk.yaml sql recipes
var files embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"key": key, "scalar": scalar, "list": list, "join": strings.Join, "sql": block, "mark": markLine}).
	ParseFS(files, "starter.yaml", "helpdesk.yaml", "recipes/*.sql"))

// A Draft is a config's text, and what it was made from.
type Draft struct {
	Text string
	// Found says what was recognised, one thing a line.
	Found []string
}

// An entry is a query of the config.
type entry struct {
	// Name is its key, or its kind of action.
	Name, SQL string
	// Marks say what the user must settle about it.
	Marks []string
}

// A setting is a key with a plain value.
type setting struct{ Key, Value string }

// A draft is what starter.yaml is filled from.
type draft struct {
	*schema
	found []string
	// trails hold history, copies are Stripe's objects, and platform is Supabase's. None is the application's own data.
	trails, copies, platform []*table
	// bookkeeping is that of queues, migrations and webhooks.
	bookkeeping []*table
	// The tables that play a part. Each is nil if none was found.
	tickets, customers, refunds, mails, charges, subscriptions *table

	// Helpdesk has the cases, unless it is nil.
	Helpdesk *Helpdesk

	App                    application
	UTC                    bool
	Cases                  entry
	Human, Changes, Stripe []entry
	FromChanges            *changesDraft
	Created, Mask          []setting
	Select, Exclude        []string
	// Guarded are the granted tables that have row security, and PolicyRoles those that their policies name.
	Guarded, PolicyRoles []string
}

// Write reads the database at a URL, without changing it, and drafts a config for it.
func Write(ctx context.Context, url string) (Draft, error) { return WriteWith(ctx, url, nil) }

// WriteWith is [Write] with the cases of a help desk, unless that is nil.
func WriteWith(ctx context.Context, url string, helpdesk *Helpdesk) (Draft, error) {
	conn, err := connect(ctx, url)
	if err != nil {
		return Draft{}, err
	}
	defer conn.Close(ctx)
	d := &draft{Helpdesk: helpdesk}
	if d.schema, err = readSchema(ctx, conn); err != nil {
		return Draft{}, err
	}
	if err := d.findTrails(ctx, conn); err != nil {
		return Draft{}, err
	}
	d.findSyncedStripe()
	d.findSupabase()
	if err := d.findApplication(ctx, conn); err != nil {
		return Draft{}, err
	}
	for _, t := range slices.Concat(d.own(), d.platform, d.bookkeeping) {
		if err := t.sample(ctx, conn); err != nil {
			return Draft{}, err
		}
	}
	if helpdesk == nil {
		d.findCases()
	} else {
		d.found, d.Mask = slices.Concat(helpdesk.Found, d.found), slices.Clone(helpdeskMasks)
		d.findCustomers()
	}
	d.findStripe()
	d.findSubscriptions()
	if helpdesk == nil {
		d.findHuman()
	}
	d.planRole()
	d.planZone()
	d.planMasks()
	return Draft{Text: render("starter.yaml", d), Found: d.found}, nil
}

// HasCases is for the template.
func (d *draft) HasCases() bool { return d.tickets != nil || d.Helpdesk != nil }

func (d *draft) note(what string, t *table) { d.found = append(d.found, what+": "+t.Name()) }

// render cannot fail on data, only on a mistake in a template.
func render(name string, data any) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}
