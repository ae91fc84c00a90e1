package zendesk

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
)

const (
	maxPage = 100
	// maxExportPage is that of /search/export.
	maxExportPage = 1000
)

// page answers with a part of a list, under key: by cursor if the agent asks in that way, and else by number.
// More, if it is not nil, adds to the reply what goes with the items of the page.
func page[T any](c call, key string, all []T, shape func(T) object, more func(object, []T)) {
	query := c.Request.URL.Query()
	byCursor := query.Has("page[size]") || query.Has("page[after]") || query.Has("page[before]") || c.path == "search/export"
	read := func(name string, usual int) int {
		n, err := strconv.Atoi(cmp.Or(query.Get(name), strconv.Itoa(usual)))
		if err != nil || n < 0 || n > 1<<30 {
			return -1
		}
		return n
	}
	size, number := min(read("per_page", maxPage), maxPage), read("page", 1)
	from := (max(number, 1) - 1) * size
	if byCursor {
		if size = min(read("page[size]", maxPage), maxExportPage); c.path != "search/export" {
			size = min(size, maxPage)
		}
		from = read("page[after]", 0)
	}
	to, before := from+size, read("page[before]", 0)
	if size < 1 || min(number, from, before) < 0 {
		c.Fail(http.StatusBadRequest, "The paging parameters are not valid.")
		return
	}
	if query.Has("page[before]") {
		from, to = max(before-size, 0), before
	}
	from, to = min(from, len(all)), min(to, len(all))
	items := []object{}
	for _, item := range all[from:to] {
		items = append(items, shape(item))
	}
	link := func(exists bool, name string, value int) any {
		if !exists {
			return nil
		}
		next := maps.Clone(query)
		next.Del("page[after]")
		next.Del("page[before]")
		next.Set(name, strconv.Itoa(value))
		return c.url(c.path) + "?" + next.Encode()
	}
	reply := object{
		key: items, "count": len(all),
		"next_page": link(to < len(all), "page", max(number, 1)+1), "previous_page": link(number > 1, "page", number-1),
	}
	if byCursor {
		reply = object{
			key:     items,
			"meta":  object{"has_more": to < len(all), "after_cursor": strconv.Itoa(to), "before_cursor": strconv.Itoa(from)},
			"links": object{"next": link(to < len(all), "page[after]", to), "prev": link(from > 0, "page[before]", from)},
		}
	}
	if more != nil {
		more(reply, all[from:to])
	}
	c.Answer(reply)
}
