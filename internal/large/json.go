package large

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder"
)

const jsonUnit = "bytes of JSON"

// Decode reads valid JSON as it is stored: an object field by field, and anything else as one value.
// What is cut is never built, since small values take forty times their text. It stops once the fields pass [Budget].
func Decode(data []byte) any {
	parsed := gjson.ParseBytes(data)
	if !parsed.IsObject() {
		return decodeValue(parsed)
	}
	fields, size := recorder.Fields{}, 0
	parsed.ForEach(func(key, field gjson.Result) bool {
		name, v := Text(strings.Clone(key.Str)), decodeValue(field)
		size += Size(v)
		if earlier, repeated := fields[name]; repeated {
			size -= Size(earlier)
		} else {
			size += len(name)
		}
		fields[name] = v
		return size <= Budget
	})
	return fields
}

// maxValues bounds a request that must be decoded whole.
const maxValues = 200_000

// ErrTooManyValues is what [CheckValues] gives.
var ErrTooManyValues = errors.New("the body passes the limit of 200,000 JSON values")

// CheckValues refuses JSON that would take too much memory to decode. Other text passes.
func CheckValues(data []byte) error {
	if len(data) < maxValues || !json.Valid(data) {
		return nil
	}
	count, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch b := data[i]; {
		case b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case !quoted && (b == ',' || b == '[' || b == '{'):
			count++
		}
	}
	if count > maxValues {
		return ErrTooManyValues
	}
	return nil
}

func decodeValue(field gjson.Result) (v any) {
	if field.Type != gjson.String && len(field.Raw) > Limit {
		if text := spell(nil, field); len(text) > Limit {
			return cut(text, jsonUnit)
		}
	}
	decoder := json.NewDecoder(strings.NewReader(field.Raw))
	decoder.UseNumber()
	_ = decoder.Decode(&v) // it is valid
	v, _ = cutValue(v)
	return v
}

// spell appends a value as Postgres prints jsonb, which has one spelling for each, so that the database can hash it too.
func spell(out []byte, v gjson.Result) []byte {
	switch {
	case v.IsArray():
		separator := ""
		out = append(out, '[')
		v.ForEach(func(_, element gjson.Result) bool {
			out, separator = spell(append(out, separator...), element), ", "
			return true
		})
		return append(out, ']')
	case v.IsObject():
		return spellObject(out, v)
	case v.Type == gjson.String:
		return quote(out, v.Str)
	}
	return append(out, v.Raw...)
}

// spellObject puts shorter keys first, and keeps the last of equal ones.
func spellObject(out []byte, object gjson.Result) []byte {
	type member struct{ key, raw string }
	members := make([]member, 0, 8)
	object.ForEach(func(key, field gjson.Result) bool {
		members = append(members, member{key.Str, field.Raw})
		return true
	})
	slices.SortStableFunc(members, func(x, y member) int { return cmp.Or(len(x.key)-len(y.key), cmp.Compare(x.key, y.key)) })
	out = append(out, '{')
	separator := ""
	for i, m := range members {
		if i+1 == len(members) || members[i+1].key != m.key {
			out = append(quote(append(out, separator...), m.key), ": "...)
			out, separator = spell(out, gjson.Parse(m.raw)), ", "
		}
	}
	return append(out, '}')
}

func quote(out []byte, text string) []byte {
	out = append(slices.Grow(out, len(text)), '"')
	for _, b := range []byte(text) {
		switch short := strings.IndexByte("\"\\\b\f\n\r\t", b); {
		case short >= 0:
			out = append(out, '\\', `"\bfnrt`[short])
		case b < ' ':
			out = fmt.Appendf(out, `\u%04x`, b)
		default:
			out = append(out, b)
		}
	}
	return append(out, '"')
}
