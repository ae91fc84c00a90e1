package pull

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	intercomVersion = "2.14"
	// intercomRate is under a third of an app's 10,000 requests a minute.
	intercomRate    = 50
	intercomPerPage = 150
	// mostParts is how many parts Intercom gives of one conversation: the newest.
	mostParts = 500
)

var intercomHosts = map[string]string{"": "api.intercom.io", "us": "api.intercom.io", "eu": "api.eu.intercom.io", "au": "api.au.intercom.io"}

type intercom struct{ api *client }

func newIntercom(getenv func(string) string) (product, error) {
	host, known := intercomHosts[strings.ToLower(getenv("INTERCOM_REGION"))]
	if !known {
		return nil, usererr.New("INTERCOM_REGION names no region").Fix("Set it to us, eu or au.")
	}
	api := newClient("Intercom", host, intercomRate)
	api.search, api.variables, api.secrets = "/conversations/search", "INTERCOM_TOKEN", []string{getenv("INTERCOM_TOKEN")}
	api.remedy = "Set INTERCOM_TOKEN to the access token of an app in Intercom's Developer Hub that may read conversations, contacts, " +
		"admins and tags. For a workspace outside the US, set INTERCOM_REGION to eu or au."
	api.header.Set("Authorization", "Bearer "+getenv("INTERCOM_TOKEN"))
	api.header.Set("Intercom-Version", intercomVersion)
	return intercom{api}, api.require(getenv, "INTERCOM_TOKEN")
}

func (c intercom) client() *client { return c.api }

func (c intercom) identify(ctx context.Context) (identity, error) {
	me, err := c.api.call(ctx, "/me", nil, nil)
	who := identity{Account: me.Get("app.id_code").String()}
	if err == nil && who.Account == "" {
		err = unexpected("names no workspace")
	}
	return who, err
}

// streams has the short lists first, so that a missing permission shows at once.
func (c intercom) streams() []stream {
	return []stream{
		c.list("admins", "admins", url.Values{}),
		c.list("tags", "data", url.Values{}),
		{name: "conversations", incremental: true, read: c.readConversations},
		c.list("contacts", "data", url.Values{"per_page": {strconv.Itoa(intercomPerPage)}}),
	}
}

func (c intercom) list(name, key string, query url.Values) stream {
	return stream{name: name, whole: true, read: func(ctx context.Context, at position) (*page, error) {
		if query.Del("starting_after"); at.Cursor != "" {
			query.Set("starting_after", at.Cursor)
		}
		reply, err := c.api.call(ctx, "/"+name, query, nil)
		if err != nil {
			return nil, err
		}
		got, items, err := intercomPage(reply, key)
		got.add(name, items...)
		return got, err
	}}
}

func intercomPage(reply gjson.Result, key string) (*page, []gjson.Result, error) {
	items, err := itemsOf(reply, key)
	got := &page{count: len(items), next: reply.Get("pages.next.starting_after").String()}
	if err == nil && got.next == "" && reply.Get("pages.next").Type == gjson.String {
		err = unexpected("has no cursor for its next page")
	}
	return got, items, err
}

// readConversations gets each one that the search finds, since only then does it have its parts.
func (c intercom) readConversations(ctx context.Context, at position) (*page, error) {
	pagination := map[string]any{"per_page": intercomPerPage}
	if at.Cursor != "" {
		pagination["starting_after"] = at.Cursor
	}
	reply, err := c.api.call(ctx, c.api.search, nil, map[string]any{
		"query":      map[string]any{"field": "updated_at", "operator": ">", "value": max(at.From-1, 0)},
		"pagination": pagination,
	})
	if err != nil {
		return nil, err
	}
	got, found, err := intercomPage(reply, "conversations")
	if err != nil {
		return nil, err
	}
	return got, each(ctx, found, func(ctx context.Context, i int) error {
		id := found[i].Get("id").String()
		whole, err := c.api.call(ctx, "/conversations/"+url.PathEscape(id), nil, nil)
		switch {
		case hasStatus(err, http.StatusNotFound): // deleted since it was found
			return nil
		case err != nil:
			return err
		case whole.Get("id").String() == "":
			return unexpected("is not a conversation")
		case whole.Get("conversation_parts.conversation_parts.#").Int() >= mostParts:
			got.warn(fmt.Sprintf("conversation %s may lack its first parts, as Intercom gives only the newest %d.", id, mostParts))
		}
		got.add("conversations", whole)
		return nil
	})
}
