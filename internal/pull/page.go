package pull

import (
	"context"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// parallel is how many of a page's objects have their details fetched at once.
const parallel = 4

// A page is stored whole or not at all: one reply's objects, and all that belongs to them.
type page struct {
	// next is the cursor of the following page, or empty after the last.
	next  string
	count int
	// denied is set if the credentials may not read this stream.
	denied bool

	mu       sync.Mutex
	objects  map[string][]string // JSON, by file
	warnings []string
}

func (p *page) add(file string, objects ...gjson.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.objects == nil {
		p.objects = map[string][]string{}
	}
	for _, o := range objects {
		p.objects[file] = append(p.objects[file], o.Raw)
	}
}

func (p *page) warn(warning string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.warnings = append(p.warnings, warning)
}

// itemsOf refuses a reply of another shape, which must not pass for an empty list.
func itemsOf(reply gjson.Result, key string) ([]gjson.Result, error) {
	list := reply.Get(key)
	if !list.IsArray() {
		return nil, unexpected("has no list " + key)
	}
	items := list.Array()
	for _, item := range items {
		if item.Get("id").String() == "" {
			return nil, unexpected("has an object without an id")
		}
	}
	return items, nil
}

func unexpected(what string) error {
	return usererr.New("the reply %s", what).Fix("Check any proxy in HTTPS_PROXY. If there is none, the API may have changed: upgrade replaydiff.")
}

// each fetches the details of a page's objects.
func each(ctx context.Context, items []gjson.Result, fetch func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i := range items {
		group.Go(func() error { return fetch(ctx, i) })
	}
	return group.Wait()
}
