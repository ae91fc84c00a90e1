package pull

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func playIntercom(s *standIn) {
	s.answer = answerAsIntercom
	admin := object{"type": "admin", "id": "7", "name": "Agent", "email": "agent@acme.example"}
	s.lists["account"] = []object{{"id_code": "acme1"}}
	s.lists["admins"], s.lists["tags"] = []object{admin}, []object{{"type": "tag", "id": "5", "name": "billing"}}
	for i, age := range []int{50, 40, 10} {
		id, at := fmt.Sprint(i+1), daysAgo(age).Unix()
		s.lists["contacts"] = append(s.lists["contacts"], object{"type": "contact", "id": "c" + id, "role": "user", "email": "c" + id + "@example.com"})
		s.lists["conversations"] = append(s.lists["conversations"], object{
			"type": "conversation", "id": id, "created_at": at, "updated_at": at + 60, "state": "open",
			"source": object{"type": "conversation", "id": "s" + id,
				"body": "<p>I was charged twice.</p>", "author": object{"type": "user", "id": "c" + id}},
			"contacts": object{"type": "contact.list", "contacts": []object{{"type": "contact", "id": "c" + id}}},
			"conversation_parts": object{"type": "conversation_part.list", "total_count": 1, "conversation_parts": []object{{
				"type": "conversation_part", "id": "p" + id, "part_type": "comment", "body": "<p>Refunded.</p>", "created_at": at + 60, "author": admin,
			}}},
		})
	}
}

func answerAsIntercom(s *standIn, r *http.Request) (int, any) {
	if r.Header.Get("Authorization") != "Bearer "+token {
		return http.StatusUnauthorized, object{"type": "error.list", "errors": []object{{"message": "Access Token Invalid"}}}
	}
	equal(s.t, "version", r.Header.Get("Intercom-Version"), "2.14")
	list := func(key string, all []object, after string) (int, any) {
		items, next := pageOf(all, after)
		pages := object{"type": "pages"}
		if next != "" {
			pages["next"] = object{"starting_after": next}
		}
		return http.StatusOK, object{key: items, "pages": pages}
	}
	switch path := r.URL.Path[1:]; path {
	case "me":
		return http.StatusOK, object{"type": "admin", "app": s.lists["account"][0]}
	case "admins":
		return http.StatusOK, object{"admins": s.lists[path]}
	case "tags", "contacts":
		return list("data", s.lists[path], r.URL.Query().Get("starting_after"))
	case "conversations/search":
		body, _ := io.ReadAll(r.Body)
		var found []object
		for _, c := range s.lists["conversations"] {
			if c = maps.Clone(c); c["updated_at"].(int64) > gjson.GetBytes(body, "query.value").Int() {
				delete(c, "conversation_parts")
				found = append(found, c)
			}
		}
		return list("conversations", found, gjson.GetBytes(body, "pagination.starting_after").String())
	}
	return http.StatusOK, s.lists["conversations"][number(strings.TrimPrefix(r.URL.Path, "/conversations/"))-1]
}

func TestIntercomIsPulledWithItsPartsAndThenOnlyWhatChanged(t *testing.T) {
	s, dir := newStandIn(t, "intercom"), t.TempDir()
	equal(t, "summary", s.pull(dir, time.Time{}),
		Summary{Account: "intercom acme1", Objects: map[string]int{"conversations": 3, "contacts": 3, "admins": 1, "tags": 1}})

	s.intercept(nil)
	s.with(func() {
		s.now = daysAgo(-2)
		long := s.lists["conversations"][1]
		long["updated_at"], long["conversation_parts"] = daysAgo(-1).Unix(), object{"conversation_parts": slices.Repeat([]object{{}}, 500)}
	})
	mentions(t, s.pull(dir, time.Time{}).Warnings, "conversation 2 ")
	equal(t, "parts", stored(dir, "conversations", "conversation_parts.conversation_parts.#"), "1 1 500")
	equal(t, "requests: a search, and one conversation", s.asked("/conversations/"), 2)
}

func TestAConversationDeletedSinceTheSearchIsLeftOut(t *testing.T) {
	s, dir := newStandIn(t, "intercom"), t.TempDir()
	s.intercept(refuse("/conversations/2", http.StatusNotFound, ""))
	s.pull(dir, daysAgo(45))
	equal(t, "conversations", stored(dir, "conversations", "id"), "3")
}
