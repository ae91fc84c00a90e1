package large

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestText(t *testing.T) {
	// The hash is a test vector of FIPS 180.
	want := strings.Repeat("a", Kept) + "… [cut: 1000000 bytes, sha256 cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0]"
	if got := Text(strings.Repeat("a", 1_000_000)); got != want || Text(got) != got {
		t.Errorf("got …%s", got[Kept:])
	}
	if whole := strings.Repeat("a", Limit); Text(whole) != whole {
		t.Error("a text at the limit was cut")
	}
}

func TestEqualValuesAreCutAlike(t *testing.T) {
	long := strings.Repeat("é", Limit)
	stored := func(object string) recorder.Fields {
		var whole recorder.Fields
		if err := json.Unmarshal([]byte(object), &whole); err != nil {
			t.Fatal(err)
		}
		fields, changed := Fields(whole)
		if !changed || Size(fields) > Limit || Size(whole) < Limit || !reflect.DeepEqual(Decode([]byte(object)), fields) {
			t.Errorf("%.30s: not cut, cut in place, or cut otherwise by Decode", object)
		}
		return fields
	}
	for _, c := range []struct {
		reason, x, y string
		equal        bool
	}{
		{"an escape is a spelling", `{"v": "LONG<"}`, `{"v": "LONG\u003c"}`, true},
		{"so is the order of keys", `{"v": {"a": [1, null], "b": "LONG"}}`, `{"v":{"b":"LONG","a":[1,null]}}`, true},
		{"the last character counts", `{"v": "LONG1"}`, `{"v": "LONG2"}`, false},
		{"also in a list", `{"v": ["LONG", 1]}`, `{"v": ["LONG", 2]}`, false},
		{"and in a name", `{"LONG1": 1}`, `{"LONG2": 1}`, false},
		{"a text is no list", `{"v": ["LONG"]}`, `{"v": "[\"LONG\"]"}`, false},
	} {
		x, y := stored(strings.ReplaceAll(c.x, "LONG", long)), stored(strings.ReplaceAll(c.y, "LONG", long))
		if reflect.DeepEqual(x, y) != c.equal {
			t.Errorf("%s: equal is %v", c.reason, !c.equal)
		}
	}
}

func TestCheckValues(t *testing.T) {
	many := strings.Repeat("0,", maxValues) + "0"
	for data, want := range map[string]error{"[" + many + "]": ErrTooManyValues, `["\"` + many + `"]`: nil, "a=" + many: nil} {
		if got := CheckValues([]byte(data)); !errors.Is(got, want) {
			t.Errorf("%.10s: got %v", data, got)
		}
	}
}

func TestReaderHoldsRoomUntilClosed(t *testing.T) {
	for size, holds := range map[int]bool{100: false, 4 * Limit: true} {
		r := NewReader(strings.NewReader(strings.Repeat("x", size)), -1)
		_, _ = io.Copy(io.Discard, r)
		free := room.TryAcquire(inFlight)
		if free {
			room.Release(inFlight)
		}
		if _ = r.Close(); free == holds || !room.TryAcquire(inFlight) {
			t.Fatalf("%d bytes: the room was free while reading: %v, or was not given back", size, free)
		}
		room.Release(inFlight)
	}
}

func FuzzSpell(f *testing.F) {
	f.Add(`{"bb": [1.50, true, null], "a": "\u0001\n\"é", "bb": {}}`)
	f.Fuzz(func(t *testing.T, data string) {
		var want, got any
		// gjson reads half a surrogate pair otherwise than Go does.
		if !utf8.ValidString(data) || json.Unmarshal([]byte(data), &want) != nil || text.TooDeep([]byte(data)) ||
			strings.Contains(strings.ToLower(data), `\ud`) {
			return
		}
		spelled := spell(nil, gjson.Parse(data))
		if err := json.Unmarshal(spelled, &got); err != nil || !reflect.DeepEqual(want, got) {
			t.Errorf("%q became %q", data, spelled)
		}
	})
}
