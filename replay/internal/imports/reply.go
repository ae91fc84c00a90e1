package imports

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// An outline is what a JSON file's first object holds. It tells a record from an API's reply that wraps the records.
type outline struct {
	keys []string
	// lists are the paths to its lists, outside other lists, and filled those of them that start with an object.
	lists, filled [][]string
	// alone says that nothing follows the object.
	alone bool
}

var pagingKey = text.LazyRegexp(`^(next|page|paging|pagination|has_more|total_(count|pages)|count$|cursor|links$|jsonrpc)`)

// findRecords returns the keys that lead to the list of records, or nil if each object is a record.
func (f *File) findRecords(open opener) ([]string, error) {
	text, err := open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	r, o := &jsonReader{decoder: json.NewDecoder(text)}, &outline{}
	r.decoder.UseNumber()
	start, err := r.decoder.Token()
	if err != nil || start != json.Delim('{') || o.read(r, nil) != nil {
		o = &outline{} // what is wrong is reported when the rows are read, with its line
	} else {
		o.alone = !r.decoder.More()
	}
	if f.settings.Records != "" {
		return o.named(f.settings.Records)
	}
	return f.chooseRecords(o)
}

func (f *File) chooseRecords(o *outline) ([]string, error) {
	paged := slices.ContainsFunc(o.keys, func(key string) bool { return pagingKey().MatchString(snakeCase(key)) })
	isRecord := o.has("id") && !paged || o.hasAll(f.settings.Types)
	atTop := slices.ContainsFunc(o.filled, func(path []string) bool { return len(path) == 1 })
	isLines := strings.HasSuffix(strings.ToLower(filepath.Ext(f.settings.File)), "l") // .jsonl
	switch {
	case !o.alone:
		if paged && !isRecord && len(o.filled) > 0 {
			f.warn("records", 0, "each object was read as one row; if they are an API's pages, set records to the path of their list")
		}
	case len(o.filled) == 0 && isLines:
	case len(o.filled) == 0, isLines, isRecord && !atTop:
		f.warn("records", 0, "the file is one object, and was read as one row; set records to the path of a list in it, or put [ ] around it")
	case isRecord:
		return nil, usererr.New("the file is one record, with a list under %s", spell(o.filled)).
			Fix("Set records: %s to import that list, or put [ ] around the object to import it as one row", dotted(o.filled[0]))
	case len(o.filled) > 1:
		return nil, usererr.New("the file has several lists of records: %s", spell(o.filled)).
			Fix("Name the one to import, as in records: %s", dotted(o.filled[0]))
	default:
		return o.filled[0], nil
	}
	return nil, nil
}

// named reads the records setting, in which a dot may also be a part of a key.
func (o *outline) named(records string) ([]string, error) {
	if slices.ContainsFunc(o.lists, func(path []string) bool { return path[0] == records && len(path) == 1 }) {
		return []string{records}, nil
	}
	if i := slices.IndexFunc(o.lists, func(path []string) bool { return dotted(path) == records }); i >= 0 {
		return o.lists[i], nil
	}
	if len(o.filled) > 0 {
		return nil, usererr.New("the object has no list under %q", records).Fix("Set records to the path of one: %s", spell(o.filled))
	}
	return strings.Split(records, "."), nil
}

// read reads what follows a {, and holds one item of a list at a time.
func (o *outline) read(r *jsonReader, parent []string) error {
	const deepest = 200
	if len(parent) == deepest {
		return errTooDeep
	}
	return r.members(func(key string) error {
		path := append(slices.Clip(parent), key)
		if parent == nil {
			o.keys = append(o.keys, key)
		}
		start, err := r.decoder.Token()
		if start == json.Delim('{') {
			return o.read(r, path)
		} else if start != json.Delim('[') {
			return err
		}
		o.lists = append(o.lists, path)
		var item json.RawMessage
		for first := true; r.decoder.More(); first = false {
			if err := r.decoder.Decode(&item); err != nil {
				return err
			}
			if first && item[0] == '{' {
				o.filled = append(o.filled, path)
			}
		}
		_, err = r.decoder.Token()
		return err
	})
}

func (o *outline) has(name string) bool {
	return slices.ContainsFunc(o.keys, func(key string) bool { return snakeCase(key) == snakeCase(name) })
}

// hasAll reports whether there are typed columns, and all are the object's own keys.
func (o *outline) hasAll(types map[string]string) bool {
	for name := range types {
		if !o.has(name) {
			return false
		}
	}
	return len(types) > 0
}

func dotted(path []string) string { return strings.Join(path, ".") }

func spell(paths [][]string) string {
	const most = 10
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, fmt.Sprintf("%q", dotted(path)))
	}
	if len(paths) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
