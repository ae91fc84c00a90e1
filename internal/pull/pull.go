// Package pull downloads an account's history from Stripe or a help desk into a folder. It only reads.
//
// A product is a list of streams, each read a page at a time. Pages gather in a hidden folder, with a checkpoint after each,
// and join the visible files once the last stream has ended. So readers see only finished pulls, and a kill costs one page.
package pull

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// Options say what to pull, and where to.
type Options struct {
	// Product is one of [Products].
	Product string
	Dir     string
	// Since is zero for the date that the folder already has, or else for all time.
	Since time.Time
	// Progress is given lines for people, one at a time.
	Progress func(line string)
}

// A Summary describes the folder after a pull.
type Summary struct {
	Account string
	// Objects counts the lines of each file, by its name without the extension.
	Objects  map[string]int
	Warnings []string
}

// Products are the names that [Run] takes.
var Products = []string{"stripe", "zendesk", "intercom"}

var products = map[string]func(getenv func(string) string) (product, error){
	"stripe": newStripe, "zendesk": newZendesk, "intercom": newIntercom,
}

type product interface {
	client() *client
	// identify tries the credentials, and says whose they are.
	identify(ctx context.Context) (identity, error)
	streams() []stream
}

// A stream is one list of the product's.
type stream struct {
	name string
	// whole is set if objects count however old they are, as a customer does, so that Since does not apply.
	whole bool
	// incremental is set if asking from a time gives all that changed after it. Other lists are read again by each pull.
	incremental bool
	// retention is how long the product keeps the objects, if not for good.
	retention time.Duration
	read      func(context.Context, position) (*page, error)
}

// A position says which page is wanted. Times are Unix seconds.
type position struct {
	From   int64  `json:"from"`
	Cursor string `json:"cursor,omitempty"`
	// Oldest is how far back the folder reaches once this stream has ended.
	Oldest int64 `json:"oldest"`
}

const (
	// overlap allows for clocks that differ, and for objects that are listed late.
	overlap       = time.Hour
	progressEvery = 5 * time.Second
)

// Run pulls into the folder. It goes on with a pull that was stopped there, or adds to one that ended.
// The credentials come from the environment.
func Run(ctx context.Context, options Options) (Summary, error) {
	open, known := products[options.Product]
	if !known {
		return Summary{}, usererr.New("cannot pull from %q", options.Product).Fix("Name one of: %s.", strings.Join(Products, ", "))
	}
	from, err := open(func(name string) string { return strings.TrimSpace(os.Getenv(name)) })
	if err != nil {
		return Summary{}, err
	}
	return (&puller{Options: options, from: from, now: time.Now}).run(ctx)
}

type puller struct {
	Options
	from   product
	now    func() time.Time
	folder *folder
}

func (p *puller) run(ctx context.Context) (Summary, error) {
	client := p.from.client()
	client.progress = p.Progress
	defer client.base.CloseIdleConnections()
	who, err := p.from.identify(ctx)
	if err != nil {
		return Summary{}, client.explain(err)
	}
	who.Product = p.Product
	if p.folder, err = openFolder(p.Dir, who); err != nil {
		return Summary{}, err
	}
	defer p.folder.close()

	streams, state := p.from.streams(), &p.folder.state
	p.begin(streams)
	for state.Done < len(streams) {
		if err := p.pullStream(ctx, streams[state.Done]); err != nil {
			p.Progress("Stopped. Run the same command again to go on from here.")
			return Summary{}, fmt.Errorf("%s: %w", streams[state.Done].name, client.explain(err))
		}
	}
	if !state.Allowed {
		return Summary{}, errors.Join(client.refused("may read nothing"), p.folder.discard())
	}
	if err := p.folder.publish(p.now()); err != nil {
		return Summary{}, err
	}
	return p.folder.summary(who), nil
}

// begin settles where this pull starts. Starting again keeps the pages in hand: some may be gone from the product by now.
func (p *puller) begin(streams []stream) {
	state := &p.folder.state
	var plan []string
	for _, s := range streams {
		plan = append(plan, s.name)
	}
	since := max(p.Since.Unix(), 0)
	switch {
	case p.Since.IsZero():
		since = state.Since
	case state.Plan != nil:
		since = min(since, state.Since)
	}
	if slices.Equal(state.Plan, plan) && since == state.Since {
		p.Progress("Going on with the pull that was stopped")
	} else {
		state.Plan, state.Since, state.Done, state.Current, state.Warnings = plan, since, 0, nil, nil
	}
	if since > 0 {
		p.Progress("Pulling from " + day(since))
	}
}

func (p *puller) pullStream(ctx context.Context, s stream) error {
	state := &p.folder.state
	if state.Current == nil {
		state.Current = &reading{position: p.start(s), Began: p.now().Unix()}
	}
	current, restarted, shown := state.Current, false, p.now()
	for state.Current != nil {
		got, err := s.read(ctx, current.position)
		switch {
		case current.Cursor != "" && !restarted && hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity):
			// The cursor has expired, or its object was deleted.
			current.Cursor, current.Count, restarted = "", 0, true
			continue
		case err != nil:
			return err
		case got.next != "" && got.next == current.Cursor:
			return usererr.New("%s gave the same page twice", p.from.client().name).Fix("Try again later.")
		}
		current.Cursor, current.Count = got.next, current.Count+got.count
		if got.next == "" {
			p.end(s, got.denied)
		}
		if err := p.folder.add(got); err != nil {
			return err
		}
		if p.now().Sub(shown) >= progressEvery && got.next != "" {
			shown = p.now()
			p.Progress(fmt.Sprintf("%s: %d so far", s.name, current.Count))
		}
	}
	p.Progress(fmt.Sprintf("%s: %d (step %d of %d)", s.name, current.Count, state.Done, len(state.Plan)))
	return nil
}

// start never leaves a hole after what the folder has, however late Since is.
func (p *puller) start(s stream) position {
	since := p.folder.state.Since
	if s.whole {
		since = 0
	}
	had, known := p.folder.state.Covered[s.name]
	if !known || since < had.From {
		return position{From: since, Oldest: since}
	}
	from := max(had.Until-int64(overlap.Seconds()), had.From)
	if !s.incremental {
		from = min(from, since)
	}
	return position{From: from, Oldest: had.From}
}

// end notes what a stream now covers, and what the product dropped before it could be pulled.
func (p *puller) end(s stream, denied bool) {
	state := &p.folder.state
	if !denied {
		had, known := state.Covered[s.name]
		if kept := p.now().Add(-s.retention).Unix(); s.retention > 0 && known && had.Until < kept {
			state.Gaps = append(state.Gaps, gap{Stream: s.name, span: span{From: had.Until, Until: kept}})
		}
		state.Covered[s.name] = span{From: state.Current.Oldest, Until: state.Current.Began}
		state.Allowed = true
	}
	state.Done, state.Current = state.Done+1, nil
}

func day(unix int64) string { return time.Unix(unix, 0).UTC().Format(time.DateOnly) }
