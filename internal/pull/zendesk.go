package pull

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	// zendeskRate is half of the smallest plan's 200 requests a minute.
	zendeskRate = rate.Limit(100.0 / 60)
	// Zendesk allows an account ten exports a minute, and none that starts within the last minute.
	exportEvery = 7 * time.Second
	exportLag   = 2 * time.Minute
)

var zendeskSubdomain = regexp.MustCompile(`^(?:https://)?([a-z0-9][a-z0-9-]{0,62})(?:\.zendesk\.com/?)?$`)

type zendesk struct {
	api       *client
	exports   *rate.Limiter
	subdomain string
}

func newZendesk(getenv func(string) string) (product, error) {
	api := newClient("Zendesk", "", zendeskRate)
	api.variables = "ZENDESK_SUBDOMAIN, ZENDESK_EMAIL and ZENDESK_API_TOKEN"
	api.remedy = "Set ZENDESK_SUBDOMAIN to the name before .zendesk.com, ZENDESK_EMAIL to an admin's address, " +
		"and ZENDESK_API_TOKEN to a token from Admin Center > Apps and integrations."
	if err := api.require(getenv, "ZENDESK_SUBDOMAIN", "ZENDESK_EMAIL", "ZENDESK_API_TOKEN"); err != nil {
		return nil, err
	}
	name := zendeskSubdomain.FindStringSubmatch(strings.ToLower(getenv("ZENDESK_SUBDOMAIN")))
	if name == nil {
		return nil, usererr.New("ZENDESK_SUBDOMAIN is not a subdomain").Fix("For acme.zendesk.com, set it to acme.")
	}
	token := getenv("ZENDESK_API_TOKEN")
	login := base64.StdEncoding.EncodeToString([]byte(strings.TrimSuffix(getenv("ZENDESK_EMAIL"), "/token") + "/token:" + token))
	api.origin.Host, api.secrets = name[1]+".zendesk.com", []string{login, token}
	api.header.Set("Authorization", "Basic "+login)
	return &zendesk{api: api, exports: rate.NewLimiter(rate.Every(exportEvery), 3), subdomain: name[1]}, nil
}

func (z *zendesk) client() *client { return z.api }

func (z *zendesk) get(ctx context.Context, path string, query url.Values) (gjson.Result, error) {
	return z.api.call(ctx, "/api/v2/"+path+".json", query, nil)
}

func (z *zendesk) identify(ctx context.Context) (identity, error) {
	me, err := z.get(ctx, "users/me", nil)
	switch {
	case err != nil:
	case me.Get("user.id").String() == "": // a login that Zendesk does not know may pass as an anonymous visitor
		err = z.api.refused("was refused")
	case me.Get("user.role").String() != "admin":
		err = z.api.refused("is not an admin's, and only admins may export")
	}
	return identity{Account: z.subdomain}, err
}

// streams has users last, so that every author is among them.
func (z *zendesk) streams() []stream {
	return []stream{
		{name: "tickets", incremental: true, read: z.readTickets},
		{name: "ticket events", incremental: true, read: z.readEvents},
		{name: "users", incremental: true, whole: true, read: func(ctx context.Context, at position) (*page, error) {
			got, _, err := z.exportByCursor(ctx, "users", at)
			return got, err
		}},
	}
}

func (z *zendesk) readTickets(ctx context.Context, at position) (*page, error) {
	got, tickets, err := z.exportByCursor(ctx, "tickets", at)
	if err != nil {
		return nil, err
	}
	return got, each(ctx, tickets, func(ctx context.Context, i int) error {
		// The events do not reach back to the start of such a ticket's thread.
		if ticket := tickets[i]; ticket.Get("created_at").Time().Unix() < at.Oldest && ticket.Get("status").String() != "deleted" {
			return z.readAudits(ctx, ticket.Get("id").String(), got)
		}
		return nil
	})
}

func (z *zendesk) readAudits(ctx context.Context, ticket string, into *page) error {
	for query := (url.Values{"page[size]": {"100"}}); ; {
		reply, err := z.get(ctx, "tickets/"+url.PathEscape(ticket)+"/audits", query)
		if hasStatus(err, http.StatusNotFound) { // deleted since it was listed
			return nil
		} else if err != nil {
			return err
		}
		audits, err := itemsOf(reply, "audits")
		if into.add("audits", audits...); err != nil || !reply.Get("meta.has_more").Bool() {
			return err
		}
		next := reply.Get("meta.after_cursor").String()
		if next == "" || next == query.Get("page[after]") {
			return unexpected("does not lead to the next page")
		}
		query.Set("page[after]", next)
	}
}

func (z *zendesk) exportByCursor(ctx context.Context, key string, at position) (*page, []gjson.Result, error) {
	query := url.Values{"start_time": {startTime(at)}}
	if at.Cursor != "" {
		query = url.Values{"cursor": {at.Cursor}}
	}
	return z.export(ctx, key+"/cursor", query, key, "after_cursor")
}

// readEvents pages by time, which repeats the events of a page's last second.
func (z *zendesk) readEvents(ctx context.Context, at position) (*page, error) {
	query := url.Values{"start_time": {startTime(at)}, "include": {"comment_events"}}
	if at.Cursor != "" {
		query.Set("start_time", at.Cursor)
	}
	got, _, err := z.export(ctx, "ticket_events", query, "ticket_events", "end_time")
	return got, err
}

func startTime(at position) string {
	return strconv.FormatInt(min(at.From, time.Now().Add(-exportLag).Unix()), 10)
}

func (z *zendesk) export(ctx context.Context, path string, query url.Values, key, cursor string) (*page, []gjson.Result, error) {
	if err := z.exports.Wait(ctx); err != nil {
		return nil, nil, err
	}
	reply, err := z.get(ctx, "incremental/"+path, query)
	if err != nil {
		return nil, nil, err
	}
	items, err := itemsOf(reply, key)
	if err != nil {
		return nil, nil, err
	}
	got := &page{count: len(items)}
	got.add(key, items...)
	if end := reply.Get("end_of_stream"); !end.Bool() && (end.Exists() || len(items) > 0) {
		if got.next = reply.Get(cursor).String(); got.next == "" {
			return nil, nil, unexpected("does not lead to the next page")
		}
	}
	return got, items, nil
}
