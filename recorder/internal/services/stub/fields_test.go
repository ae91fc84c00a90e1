package stub

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

func TestNoFieldHidesAnother(t *testing.T) {
	const own = `"method": "PUT", "host": "crm.invalid", "path": "/v1/erase"`
	object := func(members string) (fields recorder.Fields) {
		if err := json.Unmarshal([]byte("{"+members+"}"), &fields); err != nil {
			t.Fatal(err)
		}
		return fields
	}
	for _, c := range []struct{ reason, human, query, body, want string }{
		{"a form's path", `"path": "/v1/files"`, "", "path=/v1/files", own + `, "body_path": "/v1/files"`},
		{"JSON's method and host", `"method": "POST", "host": "crm.invalid"`, "", `{"method": "POST", "host": null}`,
			own + `, "body_method": "POST", "body_host": null`},
		{"the query's", "", "?path=/a&id=1", "id=2", own + `, "query_path": "/a", "id": "2", "query_id": "1"`},
		{"a name with the prefix", "", "", "path=a&body_path=b", own + `, "body_path": "b", "body_body_path": "a"`},
		{"a key stays hidden under either name", "", "?token=a", "token=b", own + `, "token": "[redacted]", "query_token": "[redacted]"`},
		{"a history that means JSON-RPC's method", `"method": "user.erase"`, "", `{"method": "user.erase"}`,
			`"request_method": "PUT", "method": "user.erase", "host": "crm.invalid", "path": "/v1/erase"`},
		{"or a file's path and a machine", `"path": "/a.txt", "host": "db1.internal"`, "", "path=/a.txt&host=db2",
			`"method": "PUT", "request_host": "crm.invalid", "request_path": "/v1/erase", "path": "/a.txt", "host": "db2"`},
		{"a path beside a method is the request's", `"method": "PUT", "path": "/a"`, "", "path=/a", own + `, "body_path": "/a"`},
	} {
		backend, err := New([]Stub{{Name: "crm", Match: "crm.invalid/v1/*"}})
		if err != nil {
			t.Fatal(err)
		}
		s := backend.(server)
		s.trial = &service.Trial{Case: recorder.Case{Human: []recorder.Action{{Kind: "http.crm", Fields: object(c.human)}}}}
		r := httptest.NewRequestWithContext(t.Context(), "PUT", "http://crm.invalid/v1/erase"+c.query, strings.NewReader(c.body))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if diff := cmp.Diff(object(c.want), requestFields(r, []byte(c.body), s.bodyKeeps("crm"))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.reason, diff)
		}
	}
}
